<script setup lang="ts">
import { computed } from "vue";
import RunStatus from "@/runs/RunStatus.vue";
import { ruleLabel, runLink } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import StatusTag from "@/shared/StatusTag.vue";
import TimeText from "@/shared/TimeText.vue";
import ReportTable from "./ReportTable.vue";
import SparkBars from "./SparkBars.vue";

defineProps<{ report: Schema<"Report">; days: string[] }>();

const column = (key: string, label: string) => ({ key, label: t(label) });
const figure = (key: string, label: string) => ({ ...column(key, label), numeric: true });
const trend = (label: string) => ({ ...column("trend", label), width: "162px" });

const columns = computed(() => ({
  sources: [
    column("source", "runs.source"),
    figure("runs", "reports.runs"),
    figure("rows", "runs.rows"),
    figure("dirty", "runs.ledger.dirty"),
    figure("passed", "reports.passRate"),
    figure("usual", "reports.usually"),
    trend("reports.rejectedByDay"),
  ],
  checks: [
    column("name", "runs.check"),
    column("result", "runs.result"),
    column("last", "reports.lastFailed"),
    figure("value", "runs.value"),
    figure("limit", "runs.limit"),
    trend("reports.failedByDay"),
  ],
  troubles: [
    column("started", "runs.started"),
    column("status", "shared.status"),
    column("rerun", "reports.rerun"),
    column("error", "runs.reason"),
  ],
  replays: [
    column("started", "runs.started"),
    figure("read", "runs.ledger.read"),
    figure("recovered", "reports.recovered"),
    figure("dirty", "reports.stillDirty"),
  ],
}));

type Check = Schema<"ReportCheck">;
const resultOf = (check: Check) => (check.failed > 0 ? "failed" : check.passed > 0 ? "passed" : "skipped");
const tallyOf = (check: Check) =>
  `${formatNumber(check[resultOf(check)])} / ${formatNumber(check.passed + check.failed + check.skipped)}`;
const telling = (check: Check) => check.latest_failure ?? check.latest;
</script>

<template>
  <ReportTable :title="t('runs.checks')" :items="report.checks" :columns="columns.checks" :job="report.job">
    <template #name="{ item }">{{ ruleLabel(item) }}</template>
    <template #result="{ item }">
      <span class="whole">
        <RunStatus :status="resultOf(item)" :mild="item.level === 'warn'" :title="reword(telling(item).reason)" />
        <small class="muted aside">{{ tallyOf(item) }}</small>
      </span>
    </template>
    <template #last="{ item }"
      ><span class="whole">{{ item.latest_failure?.day ?? "–" }}</span></template
    >
    <template #value="{ item }">{{ formatNumber(telling(item).value || null) }}</template>
    <template #limit="{ item }">{{ formatNumber(telling(item).limit || null) }}</template>
    <template #trend="{ item }"><SparkBars :trend="item.trend" :days="days" marks-any /></template>
  </ReportTable>

  <ReportTable :title="t('reports.sources')" :items="report.sources" :columns="columns.sources" :job="report.job">
    <template #source="{ item }">
      <span class="mono long">{{ item.source }}</span>
      <StatusTag v-if="item.is_endless" class="aside">{{ t("runs.stream") }}</StatusTag>
    </template>
    <template #passed="{ item }">{{ formatPercent(item.pass_rate) }}</template>
    <template #usual="{ item }">{{ formatPercent(item.usual_pass_rate) }}</template>
    <template #trend="{ item }"><SparkBars :trend="item.trend" :days="days" /></template>
  </ReportTable>

  <ReportTable
    :title="t('reports.troubles')"
    :items="report.troubled_runs"
    :columns="columns.troubles"
    :job="report.job"
  >
    <template #started="{ item }">
      <RouterLink :to="runLink(item.run)"><TimeText :value="item.started" :zone="report.zone" /></RouterLink>
    </template>
    <template #status="{ item }"><RunStatus :status="item.status" /></template>
    <template #rerun="{ item }">
      <span class="whole" :class="item.is_redone ? 'muted' : 'bad'">
        {{ t(item.is_redone ? "reports.redone" : "reports.notRedone") }}
      </span>
    </template>
    <template #error="{ item }"
      ><small class="long">{{ reword(item.error?.split("\n")[0]) }}</small></template
    >
  </ReportTable>

  <ReportTable :title="t('reports.replays')" :items="report.replays" :columns="columns.replays" :job="report.job">
    <template #started="{ item }">
      <RouterLink :to="runLink(item.run)"><TimeText :value="item.started" :zone="report.zone" /></RouterLink>
    </template>
  </ReportTable>
</template>

<style scoped>
.aside {
  margin-left: 6px;
}
.whole {
  white-space: nowrap;
}
.long {
  overflow-wrap: anywhere;
}
.bad {
  color: var(--bad);
}
</style>
