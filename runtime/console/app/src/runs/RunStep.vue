<script setup lang="ts">
import { computed } from "vue";
import type { Schema } from "@/shared/api";
import { formatDuration, formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import StatusTag from "@/shared/StatusTag.vue";
import FactList from "./FactList.vue";
import RunLedger from "./RunLedger.vue";
import RunRules from "./RunRules.vue";
import RunStatus from "./RunStatus.vue";
import { ruleLabel, shareOf } from "./words";

const props = defineProps<{ run: Schema<"RunInFull">; step: Schema<"RunStep"> }>();

const hasCounts = computed(() => props.step.read + props.step.added > 0);
const places = computed(() => [
  { label: t("runs.source"), text: props.step.source },
  { label: t("runs.target"), text: props.step.target },
  { label: t("runs.dirtyTo"), text: props.step.dirty_to },
]);
</script>

<template>
  <section class="card flush">
    <div class="stack head">
      <div class="row">
        <h2>{{ step.name ? t("runs.step", { name: step.name }) : t("runs.work") }}</h2>
        <template v-if="step.name">
          <RunStatus :status="step.status" />
          <span v-if="step.seconds !== undefined" class="muted">{{ formatDuration(step.seconds) }}</span>
        </template>
        <StatusTag v-if="step.is_endless">{{ t("runs.stream") }}</StatusTag>
        <span v-if="step.tries > 1" class="muted">{{ t("runs.tries", { n: step.tries }) }}</span>
      </div>
      <pre v-if="step.error && step.error !== run.error" class="problem">{{ reword(step.error) }}</pre>
      <RunLedger v-if="hasCounts && run.steps.length > 1" :counts="step" />
      <FactList :facts="places" mono />
    </div>

    <RunRules v-if="step.rules.length" :run="run" :step="step" />

    <table v-if="step.checks.length" class="table" :aria-label="t('runs.checks')">
      <thead>
        <tr>
          <th scope="col">{{ t("runs.check") }}</th>
          <th scope="col">{{ t("runs.result") }}</th>
          <th scope="col" class="numeric">{{ t("runs.value") }}</th>
          <th scope="col" class="numeric">{{ t("runs.limit") }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(check, index) in step.checks" :key="index">
          <td>
            {{ ruleLabel(check) }}
            <p v-if="check.reason" class="hint">{{ reword(check.reason) }}</p>
            <p v-if="check.rows_to" class="hint">{{ t("reports.phrases.rows_kept", { place: check.rows_to }) }}</p>
          </td>
          <td><RunStatus :status="check.status" :mild="check.level === 'warn'" /></td>
          <td class="numeric">{{ formatNumber(check.value || null) }}</td>
          <td class="numeric">{{ formatNumber(check.limit || null) }}</td>
        </tr>
      </tbody>
    </table>

    <table v-if="step.joins.length" class="table" :aria-label="t('runs.joins')">
      <thead>
        <tr>
          <th scope="col">{{ t("runs.joinWith") }}</th>
          <th
            v-for="key in ['matchRate', 'unmatched', 'ambiguous', 'otherUsed']"
            :key="key"
            scope="col"
            class="numeric"
          >
            {{ t(`runs.${key}`) }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(join, index) in step.joins" :key="index">
          <td>
            {{ join.with }} <small class="muted">{{ t(`runs.joinTypes.${join.type}`) }}</small>
          </td>
          <td class="numeric">
            <strong>{{ formatPercent(shareOf(join.left_matched, join.left_rows)) }}</strong>
          </td>
          <td class="numeric">{{ formatNumber(join.left_rows - join.left_matched) }}</td>
          <td class="numeric">{{ formatNumber(join.ambiguous) }}</td>
          <td class="numeric">{{ formatNumber(join.right_matched) }} / {{ formatNumber(join.right_rows) }}</td>
        </tr>
      </tbody>
    </table>
  </section>
</template>

<style scoped>
.head {
  gap: 10px;
  padding: 14px 16px;
}
section > .table {
  border-top: 1px solid var(--line);
  table-layout: fixed;
}
th:first-child {
  width: 40%;
}
.problem {
  margin: 0;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
  color: var(--bad);
}
</style>
