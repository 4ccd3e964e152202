<script setup lang="ts">
import { computed, ref } from "vue";
import { placeOf, shareOf } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import DayChart, { type Series } from "./DayChart.vue";
import ReportTable from "./ReportTable.vue";
import SparkBars from "./SparkBars.vue";

type Join = Schema<"ReportJoin">;
const props = defineProps<{ report: Schema<"Report">; days: string[] }>();

const joins = computed(() => [...props.report.joins].sort((a, b) => (a.match_rate ?? 1) - (b.match_rate ?? 1)));
const place = ref(0);
const chosen = computed<Join>(() => joins.value[place.value] ?? joins.value[0]);

const series = computed<Series[]>(() => {
  const { count, of, stands_out } = chosen.value.trend;
  const values = of.map((rows, at) => shareOf(rows - count[at], rows));
  return [{ label: t("runs.matchRate"), kind: "share", colour: "--accent", values, marked: stands_out, isHigh: true }];
});

const columns = computed(() => [
  { key: "with", label: t("runs.joinWith") },
  { key: "rows", label: t("runs.rows"), numeric: true },
  { key: "unmatched", label: t("runs.unmatched"), numeric: true },
  { key: "rate", label: t("runs.matchRate"), numeric: true },
  { key: "usual", label: t("reports.usually"), numeric: true },
  { key: "trend", label: t("reports.unmatchedByDay"), width: "162px" },
]);
const title = computed(() => t("reports.matchByDay", { with: chosen.value.with, job: placeOf(chosen.value) }));
</script>

<template>
  <ReportTable :title="t('runs.joins')" :items="joins" :columns="columns" :job="report.job">
    <template #above>
      <DayChart class="card" :title="title" :days="days" :series="series">
        <template #title
          ><h3>{{ title }}</h3></template
        >
      </DayChart>
    </template>
    <template #with="{ item }">
      <el-button
        link
        :type="item === chosen ? undefined : 'primary'"
        :aria-pressed="item === chosen"
        @click="place = joins.indexOf(item)"
      >
        {{ item.with }}
      </el-button>
      <small class="muted kind">{{ t(`runs.joinTypes.${item.type}`) }}</small>
    </template>
    <template #rate="{ item }">{{ formatPercent(item.match_rate) }}</template>
    <template #usual="{ item }">{{ formatPercent(item.usual_match_rate) }}</template>
    <template #trend="{ item }"><SparkBars :trend="item.trend" :days="days" /></template>
  </ReportTable>
</template>

<style scoped>
.kind {
  margin-left: 6px;
}
</style>
