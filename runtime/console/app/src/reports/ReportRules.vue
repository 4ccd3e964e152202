<script setup lang="ts">
import { computed, ref, shallowRef } from "vue";
import { placeOf, ruleLabel, shareOf } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import StatusTag from "@/shared/StatusTag.vue";
import DayChart, { type Series } from "./DayChart.vue";
import EvidenceView from "./EvidenceView.vue";
import ReportTable from "./ReportTable.vue";
import SparkBars from "./SparkBars.vue";

defineProps<{ report: Schema<"Report">; days: string[] }>();

const columns = computed(() => [
  { key: "name", label: t("runs.rule") },
  { key: "rejected", label: t("runs.rejected"), numeric: true },
  { key: "ofDirty", label: t("reports.ofDirty"), numeric: true },
  { key: "ofRows", label: t("runs.ofRows"), numeric: true },
  { key: "usual", label: t("reports.usually"), numeric: true },
  { key: "trend", label: t("reports.rejectedByDay"), width: "162px" },
]);

const chosen = shallowRef<Schema<"ReportRule">>();
const isOpen = ref(false);

function open(rule: Schema<"ReportRule">): void {
  chosen.value = rule;
  isOpen.value = true;
}

function seriesOf({ count, of, stands_out }: Schema<"Trend">): Series[] {
  const values = count.map((rejected, at) => shareOf(rejected, of[at]));
  return [
    { label: t("runs.rejected"), kind: "count", colour: "--line-strong", values: count },
    { label: t("runs.ofRows"), kind: "share", colour: "--bad", values, marked: stands_out },
  ];
}
</script>

<template>
  <ReportTable :title="t('reports.byRule')" :items="report.rules" :columns="columns" :job="report.job">
    <template #name="{ item }">
      <div class="row">
        <el-button link type="primary" aria-haspopup="dialog" @click="open(item)">{{ ruleLabel(item) }}</el-button>
        <StatusTag v-if="item.news" tone="bad">{{ t(`reports.kinds.${item.news}`) }}</StatusTag>
        <StatusTag v-if="item.level === 'warn'" tone="warn">{{ t("runs.warnsOnly") }}</StatusTag>
      </div>
    </template>
    <template #ofDirty="{ item }">{{ formatPercent(item.dirty ? item.share_of_dirty : null) }}</template>
    <template #ofRows="{ item }">{{ formatPercent(item.share_of_rows) }}</template>
    <template #usual="{ item }">{{ formatPercent(item.usual_share_of_rows) }}</template>
    <template #trend="{ item }"><SparkBars :trend="item.trend" :days="days" /></template>
  </ReportTable>
  <el-dialog
    v-if="chosen"
    v-model="isOpen"
    :title="`${ruleLabel(chosen)} · ${placeOf(chosen)}`"
    width="880px"
    top="4vh"
    destroy-on-close
    append-to-body
  >
    <div class="stack">
      <DayChart :title="t('reports.rejectedByDay')" :days="days" :series="seriesOf(chosen.trend)" />
      <EvidenceView :place="chosen" :rule="chosen" :evidence="chosen.latest" :reasons="chosen.reasons" />
    </div>
  </el-dialog>
</template>
