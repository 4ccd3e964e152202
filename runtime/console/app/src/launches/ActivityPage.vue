<script setup lang="ts">
import { computed, ref } from "vue";
import { api, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { formatBytes } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad, usePages } from "@/shared/load";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import BackfillCard from "./BackfillCard.vue";
import LaunchTable from "./LaunchTable.vue";
import RunNow from "./RunNow.vue";

const ENDINGS = ["ended", "ok", "failed", "blocked", "killed", "cancelled", "skipped"] as const;
const every = 1500;

const ending = ref<Schema<"LaunchState"> | "ended">("ended");
const active = usePages(
  (paging) => ok(api.GET("/api/launches", { params: { query: { ...paging, state: "active" } } })),
  {
    size: 10,
    every,
  },
);
const ended = usePages(
  (paging) => ok(api.GET("/api/launches", { params: { query: { ...paging, state: ending.value } } })),
  { filters: () => ending.value, every },
);
const backfills = useLoad(() => ok(api.GET("/api/backfills")), { every });
const limits = useLoad(() => ok(api.GET("/api/queue"))).data;

const underWay = computed(() => backfills.data.value?.items.filter(({ state }) => state === "running"));
const reload = () => Promise.all([active.reload(), ended.reload(), backfills.reload()]);
</script>

<template>
  <PageFrame :title="t('launches.title')" :lead="t('launches.lead')">
    <template #actions><RunNow v-if="can('editor')" /></template>
    <BackfillCard v-for="backfill in underWay" :key="backfill.id" :backfill="backfill" @changed="reload" />
    <div class="row spread">
      <h2>{{ t("launches.active") }}</h2>
      <span v-if="limits" class="muted">{{
        t("launches.limits", { ...limits, memory: formatBytes(limits.memory) })
      }}</span>
    </div>
    <LaunchTable :list="active" :label="t('launches.active')" @changed="reload">
      <template #empty
        ><p class="muted idle">{{ t("launches.idle") }}</p></template
      >
    </LaunchTable>
    <div class="row spread">
      <h2>{{ t("launches.ended") }}</h2>
      <el-select v-model="ending" class="filter" :aria-label="t('shared.status')">
        <el-option v-for="state in ENDINGS" :key="state" :value="state" :label="t(`launches.states.${state}`)" />
      </el-select>
    </div>
    <LaunchTable :list="ended" :label="t('launches.ended')" @changed="reload">
      <template #empty><EmptyState :title="t('launches.none')" :hint="t('launches.noneHint')" /></template>
    </LaunchTable>
  </PageFrame>
</template>

<style scoped>
.idle {
  margin: 16px;
}
.filter {
  width: 160px;
}
</style>
