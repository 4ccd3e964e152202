<script setup lang="ts">
import FigureTiles from "@/reports/FigureTiles.vue";
import VolumeChart from "@/reports/VolumeChart.vue";
import { dirtyShare } from "@/runs/words";
import { api, ok, type Schema } from "@/shared/api";
import { browserZone, formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import FirstSteps from "./FirstSteps.vue";
import NeedsAttention from "./NeedsAttention.vue";
import NowAndNext from "./NowAndNext.vue";

type Overview = Schema<"Overview">;

const load = useLoad(() => ok(api.GET("/api/overview", { params: { query: { zone: browserZone } } })), {
  every: (data) => (data?.queued || data?.running.items.some((run) => run.seconds < 3600) ? 5000 : 20000),
});

const isNew = ({ first_steps, approvals, upcoming, queued }: Overview) =>
  !first_steps.has_run && approvals.length + upcoming.length + queued === 0;

function tilesOf({ days }: Overview) {
  const [yesterday, today] = days.slice(-2);
  const tile = (key: string, figure: (day: Schema<"ReportDay">) => string) => ({
    label: t(`overview.today.${key}`),
    figure: figure(today),
    note: t("overview.yesterday", { figure: figure(yesterday) }),
  });
  return [
    tile("rows", (day) => formatNumber(day.rows)),
    tile("dirty", (day) => formatNumber(day.dirty)),
    tile("share", (day) => formatPercent(dirtyShare(day))),
    { ...tile("troubled", (day) => formatNumber(day.troubled_runs)), isBad: today.troubled_runs > 0 },
  ];
}
</script>

<template>
  <PageFrame :title="t('overview.title')" :lead="t('overview.lead', { zone: browserZone })">
    <LoadState v-slot="{ data }" :load="load">
      <FirstSteps v-if="!data.first_steps.has_run" :done="data.first_steps" />
      <template v-if="!isNew(data)">
        <FigureTiles v-if="data.first_steps.has_run" :tiles="tilesOf(data)" />
        <div class="columns">
          <div class="stack">
            <NeedsAttention :overview="data" />
            <VolumeChart v-if="data.first_steps.has_run" class="card" :days="data.days" />
          </div>
          <NowAndNext :overview="data" />
        </div>
      </template>
    </LoadState>
  </PageFrame>
</template>

<style scoped>
.columns {
  display: grid;
  grid-template-columns: minmax(0, 1fr) calc((100% - 48px) / 4);
  gap: 16px;
}
@media (width < 1100px) {
  .columns {
    grid-template-columns: minmax(0, 1fr);
  }
}
</style>
