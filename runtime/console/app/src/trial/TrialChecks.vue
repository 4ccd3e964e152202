<script setup lang="ts">
import { computed } from "vue";
import type { Trial } from "@/canvas/types";
import { formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import StatusTag from "@/shared/StatusTag.vue";
import { joinFigures } from "./joins";
import type { NameOf } from "./TrialResults.vue";

const TONES = { passed: "good", failed: "bad", skipped: "neutral" } as const;
const props = defineProps<{ trial: Trial; nameOf: NameOf }>();
const joins = computed(() => props.trial.joins.map((join) => ({ ...join, ...joinFigures(join) })));
</script>

<template>
  <div class="scroll" role="group" tabindex="0" :aria-label="t('trial.views.checks')">
    <table v-if="trial.checks.length > 0" class="table">
      <thead>
        <tr>
          <th scope="col">{{ t("canvas.kinds.check") }}</th>
          <th scope="col">{{ t("shared.status") }}</th>
          <th scope="col" class="numeric">{{ t("trial.checks.offending") }}</th>
          <th scope="col">{{ t("trial.why") }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(check, i) in trial.checks" :key="i">
          <th scope="row">{{ nameOf(check.path, check.name) }}</th>
          <td>
            <StatusTag :tone="check.status === 'failed' && check.level === 'warn' ? 'warn' : TONES[check.status]">{{
              t(`trial.checks.${check.status}`)
            }}</StatusTag>
          </td>
          <td class="numeric">{{ formatNumber(check.offending) }} / {{ formatNumber(check.judged) }}</td>
          <td>{{ reword(check.reason) }}</td>
        </tr>
      </tbody>
    </table>
    <table v-if="joins.length > 0" class="table">
      <thead>
        <tr>
          <th scope="col">{{ t("trial.joins.join") }}</th>
          <th
            v-for="name in ['rate', 'matched', 'unmatched', 'ambiguous', 'keyless']"
            :key="name"
            scope="col"
            class="numeric"
          >
            {{ t(`trial.joins.${name}`) }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(join, i) in joins" :key="i">
          <th scope="row">{{ nameOf(join.path, join.name) }}</th>
          <td class="numeric">
            <strong>{{ formatPercent(join.rate) }}</strong>
          </td>
          <td
            v-for="(amount, at) in [join.matched, join.unmatched, join.ambiguous, join.keyless]"
            :key="at"
            class="numeric"
          >
            {{ formatNumber(amount) }}
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
tbody th {
  font-weight: 500;
}
table + table {
  border-top: 1px solid var(--line);
}
</style>
