<script setup lang="ts">
import { VideoPlay } from "@element-plus/icons-vue";
import { useTemplateRef } from "vue";
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import StreamList from "./StreamList.vue";

const list = useTemplateRef<{ add: () => void }>("list");
</script>

<template>
  <PageFrame :title="t('streams.title')" :lead="t('streams.lead')">
    <template #actions>
      <el-button v-if="can('editor')" type="primary" :icon="VideoPlay" @click="list?.add()">{{
        t("streams.add")
      }}</el-button>
    </template>
    <StreamList ref="list" />
  </PageFrame>
</template>
