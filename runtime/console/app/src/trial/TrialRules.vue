<script setup lang="ts">
import type { Trial } from "@/canvas/types";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import DiagnosisText from "./DiagnosisText.vue";
import type { NameOf } from "./TrialResults.vue";

const AMOUNTS = [
  ["changed", "clean"],
  ["rejected", "dirty"],
  ["dropped", "dropped"],
] as const;

defineProps<{ trial: Trial; nameOf: NameOf }>();
const emit = defineEmits<{ show: [fate: "clean" | "dirty" | "dropped", rule: string] }>();
</script>

<template>
  <div class="scroll" role="group" tabindex="0" :aria-label="t('trial.views.rules')">
    <table v-if="trial.rules.length > 0 || trial.read_diagnosis" class="table">
      <thead>
        <tr>
          <th scope="col">{{ t("trial.rule") }}</th>
          <th v-for="[amount] in AMOUNTS" :key="amount" scope="col" class="numeric">
            {{ t(`trial.amounts.${amount}`) }}
          </th>
          <th scope="col">{{ t("trial.diagnosis") }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-if="trial.read_diagnosis">
          <th scope="row" colspan="4">{{ t("trial.unread") }}</th>
          <td>
            <div class="diagnosis"><DiagnosisText :text="reword(trial.read_diagnosis)" /></div>
          </td>
        </tr>
        <tr v-for="(rule, i) in trial.rules" :key="i">
          <th scope="row">{{ nameOf(rule.path, rule.name) }}</th>
          <td v-for="[amount, fate] in AMOUNTS" :key="amount" class="numeric">
            <span v-if="amount === 'rejected' && rule.level === 'warn'">{{
              t("canvas.counts.warned", { count: formatNumber(rule.rejected) })
            }}</span>
            <el-button
              v-else-if="rule[amount] > 0"
              link
              type="primary"
              size="small"
              @click="emit('show', fate, rule.path ?? rule.name)"
              >{{ formatNumber(rule[amount]) }}</el-button
            >
            <span v-else class="muted">0</span>
          </td>
          <td>
            <div v-if="rule.diagnosis" class="diagnosis"><DiagnosisText :text="reword(rule.diagnosis)" /></div>
          </td>
        </tr>
      </tbody>
    </table>
    <p v-else class="muted">{{ t("trial.none.rules") }}</p>
    <p v-for="warning in trial.warnings" :key="warning" class="warning">{{ reword(warning) }}</p>
    <p v-if="trial.detected.length > 0" class="muted">
      {{
        t("trial.detected", {
          what: trial.detected.map(({ name, value }) => `${name} = ${value}`).join(t("canvas.comma")),
        })
      }}
    </p>
  </div>
</template>

<style scoped>
.diagnosis {
  white-space: pre-line;
}
tbody th {
  max-width: 220px;
  font-weight: 500;
}
p {
  margin: 8px 14px;
  font-size: 12px;
}
.warning {
  color: var(--warn);
}
</style>
