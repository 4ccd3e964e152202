<script setup lang="ts">
import { computed } from "vue";
import type { Schema } from "@/shared/api";
import CellText from "@/shared/CellText.vue";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import StatusTag from "@/shared/StatusTag.vue";

const props = defineProps<{ reasons?: Schema<"RejectReason">[]; diagnosis?: string[] }>();
const most = computed(() => Math.max(1, ...(props.reasons ?? []).map((reason) => reason.rows)));
</script>

<template>
  <div v-if="diagnosis?.length" class="diagnosis">
    <strong>{{ t("runs.diagnosis") }}</strong>
    <p v-for="line in diagnosis" :key="line">
      <component :is="at % 2 ? 'code' : 'span'" v-for="(piece, at) in reword(line).split('`')" :key="at">{{
        piece
      }}</component>
    </p>
  </div>
  <table v-if="reasons?.length" class="table reasons" :aria-label="t('runs.reasons')">
    <thead>
      <tr>
        <th scope="col">{{ t("runs.reason") }}</th>
        <th scope="col">{{ t("runs.field") }}</th>
        <th scope="col" :title="t('runs.shapeHint')">{{ t("runs.shape") }}</th>
        <th scope="col" class="numeric">{{ t("runs.rows") }}</th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="(reason, index) in reasons" :key="index">
        <td>
          {{ reword(reason.reason) }}
          <StatusTag v-if="reason.news" class="news" tone="bad">{{ t(`reports.kinds.${reason.news}`) }}</StatusTag>
        </td>
        <td>{{ reason.field }}</td>
        <td class="mono"><CellText v-if="reason.shape !== undefined" :value="reason.shape" /></td>
        <td class="numeric">
          {{ formatNumber(reason.rows) }}
          <span class="bar"><span :style="{ width: `${(100 * reason.rows) / most}%` }" /></span>
        </td>
      </tr>
    </tbody>
  </table>
</template>

<style scoped>
.diagnosis {
  padding: 8px 12px;
  border-left: 3px solid var(--accent);
  border-radius: 4px;
  background: var(--accent-soft);
}
.diagnosis p {
  margin: 0;
  overflow-wrap: anywhere;
}
.reasons {
  table-layout: fixed;
}
.reasons :is(th, td) {
  padding: 5px 10px;
  font-size: 13px;
}
.reasons th:first-child {
  width: 36%;
}
.news {
  margin-left: 6px;
}
.bar {
  display: inline-flex;
  width: 64px;
  height: 6px;
  margin-left: 8px;
}
.bar span {
  min-width: 2px;
  border-radius: 3px;
  background: var(--bad);
}
</style>
