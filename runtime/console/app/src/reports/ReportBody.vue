<script setup lang="ts">
import { DataAnalysis } from "@element-plus/icons-vue";
import { computed } from "vue";
import { dirtyShare } from "@/runs/words";
import type { Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import FigureTiles from "./FigureTiles.vue";
import FindingList from "./FindingList.vue";
import ReportJoins from "./ReportJoins.vue";
import ReportLists from "./ReportLists.vue";
import ReportRules from "./ReportRules.vue";
import VolumeChart from "./VolumeChart.vue";

const props = defineProps<{ report: Schema<"Report"> }>();

const days = computed(() => props.report.days.map((each) => each.day));

const tiles = computed(() => {
  const { totals, troubled_runs, since, until } = props.report;
  const troubled = troubled_runs.length;
  return [
    { label: t("runs.rows"), figure: formatNumber(totals.rows), note: since === until ? since : `${since} – ${until}` },
    {
      label: t("reports.passRate"),
      figure: formatPercent(totals.pass_rate),
      note: t("reports.written", { n: formatNumber(totals.written) }),
    },
    {
      label: t("reports.dirtyRows"),
      figure: formatNumber(totals.dirty),
      note: t("reports.ofRows", { share: formatPercent(dirtyShare(totals)) }),
    },
    {
      label: t("reports.runs"),
      figure: formatNumber(totals.runs),
      note: t("reports.troubled", { n: formatNumber(troubled) }),
    },
  ];
});

const caveats = computed(() => {
  const { totals, replays } = props.report;
  const recovered = replays.reduce((sum, replay) => sum + replay.recovered, 0);
  return [
    totals.reruns > 0 && t("reports.caveats.reruns", { n: formatNumber(totals.reruns) }),
    replays.length > 0 && t("reports.caveats.replays", { n: formatNumber(recovered) }),
    t("reports.caveats.usually"),
  ].filter(Boolean);
});
</script>

<template>
  <div class="stack">
    <FigureTiles v-if="report.totals.runs > 0" :tiles="tiles" />
    <FindingList
      v-if="report.totals.runs > 0 || report.findings.length > 0"
      :title="t('reports.findings')"
      :findings="report.findings"
      :days="days"
      :calm="t(report.totals.days_compared > 0 ? 'reports.calm' : 'reports.tooEarly')"
    />
    <template v-if="report.totals.runs > 0">
      <VolumeChart class="card" :days="report.days" />
      <ReportRules :report="report" :days="days" />
      <ReportJoins v-if="report.joins.length" :report="report" :days="days" />
      <ReportLists :report="report" :days="days" />
      <p class="hint">{{ caveats.join(" ") }}</p>
    </template>
    <div v-else class="card">
      <EmptyState :icon="DataAnalysis" :title="t('reports.none')" :hint="t('reports.noneHint')" />
    </div>
  </div>
</template>
