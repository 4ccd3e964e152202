<script setup lang="ts">
import { Plus } from "@element-plus/icons-vue";
import { useTemplateRef } from "vue";
import LaunchTable from "@/launches/LaunchTable.vue";
import StreamList from "@/streams/StreamList.vue";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import { can } from "@/shared/session";
import ScheduleList from "./ScheduleList.vue";

const props = defineProps<{ job: { id: number; name: string } }>();
const schedules = useTemplateRef<{ add: () => void }>("schedules");
const streams = useTemplateRef<{ add: () => void }>("streams");
const launches = usePages(
  (paging) => ok(api.GET("/api/launches", { params: { query: { ...paging, job: props.job.id } } })),
  {
    size: 10,
    every: 2000,
  },
);
</script>

<template>
  <div class="stack">
    <div class="row spread">
      <h2>{{ t("schedules.title") }}</h2>
      <div v-if="can('editor')" class="row">
        <el-button @click="streams?.add()">{{ t("streams.startThis") }}</el-button>
        <el-button type="primary" :icon="Plus" @click="schedules?.add()">{{ t("schedules.add") }}</el-button>
      </div>
    </div>
    <ScheduleList ref="schedules" :job="job.id" />
    <StreamList ref="streams" :job="job.id" />
    <h2>{{ t("launches.title") }}</h2>
    <LaunchTable :list="launches" :label="t('launches.title')" @changed="launches.reload()">
      <template #empty><EmptyState :title="t('launches.none')" :hint="t('launches.noneHint')" /></template>
    </LaunchTable>
  </div>
</template>
