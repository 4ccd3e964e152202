<script setup lang="ts">
import { Plus } from "@element-plus/icons-vue";
import { useTemplateRef } from "vue";
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import ScheduleList from "./ScheduleList.vue";

const list = useTemplateRef<{ add: () => void }>("list");
</script>

<template>
  <PageFrame :title="t('schedules.title')" :lead="t('schedules.lead')">
    <template #actions>
      <el-button v-if="can('editor')" type="primary" :icon="Plus" @click="list?.add()">{{
        t("schedules.add")
      }}</el-button>
    </template>
    <ScheduleList ref="list" />
  </PageFrame>
</template>
