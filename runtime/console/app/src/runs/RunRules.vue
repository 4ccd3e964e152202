<script setup lang="ts">
import { ArrowRight } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import type { Schema } from "@/shared/api";
import { formatDuration, formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import StatusTag from "@/shared/StatusTag.vue";
import MaskedSamples from "./MaskedSamples.vue";
import RejectReasons from "./RejectReasons.vue";
import { ruleLabel, shareOf } from "./words";

const props = defineProps<{ run: Schema<"Run">; step: Schema<"RunStep"> }>();

const hasDetail = (rule: Schema<"RunRule">) => Boolean(rule.reasons?.length || rule.diagnosis);
const worst = computed(() => [...props.step.rules].filter(hasDetail).sort((a, b) => b.rejected - a.rejected)[0]);

const toggled = ref<Record<number, boolean>>({});
const isOpen = (index: number) => toggled.value[index] ?? props.step.rules[index] === worst.value;

const dirtyLink = (rule: string) => ({
  path: "/dirty",
  query: { job: props.run.job, run: props.run.run, step: props.step.name, rule },
});
</script>

<template>
  <table class="table rules" :aria-label="t('runs.rules')">
    <thead>
      <tr>
        <th scope="col">{{ t("runs.rule") }}</th>
        <th
          v-for="key in ['rejected', 'ofRows', 'changed', 'ledger.dropped', 'took']"
          :key="key"
          scope="col"
          class="numeric"
        >
          {{ t(`runs.${key}`) }}
        </th>
      </tr>
    </thead>
    <tbody>
      <template v-for="(rule, index) in step.rules" :key="index">
        <tr>
          <th scope="row">
            <button
              v-if="hasDetail(rule)"
              type="button"
              class="opener"
              :aria-expanded="isOpen(index)"
              @click="toggled[index] = !isOpen(index)"
            >
              <el-icon aria-hidden="true"><ArrowRight /></el-icon>{{ ruleLabel(rule) }}
            </button>
            <span v-else class="plain">{{ ruleLabel(rule) }}</span>
            <StatusTag v-if="rule.level === 'warn'" tone="warn">{{ t("runs.warnsOnly") }}</StatusTag>
          </th>
          <td class="numeric" :class="{ muted: !rule.rejected }">{{ formatNumber(rule.rejected) }}</td>
          <td class="numeric muted">{{ formatPercent(shareOf(rule.rejected, step.read + step.added)) }}</td>
          <td class="numeric" :class="{ muted: !rule.changed }">{{ formatNumber(rule.changed) }}</td>
          <td class="numeric" :class="{ muted: !rule.dropped }">{{ formatNumber(rule.dropped) }}</td>
          <td class="numeric muted">{{ formatDuration(rule.seconds) }}</td>
        </tr>
        <tr v-if="isOpen(index)" class="detail">
          <td colspan="6">
            <div class="stack">
              <RejectReasons :reasons="rule.reasons" :diagnosis="rule.diagnosis?.split('\n')" />
              <MaskedSamples :samples="rule.samples ?? []" />
              <RouterLink v-if="rule.dirty" :to="dirtyLink(rule.name)">
                {{ t("runs.ruleDirtyRows") }}
              </RouterLink>
            </div>
          </td>
        </tr>
      </template>
    </tbody>
  </table>
</template>

<style scoped>
.rules {
  table-layout: fixed;
}
thead th:first-child {
  width: 40%;
}
tbody th {
  font-weight: 400;
}
.opener {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  margin-right: 8px;
  padding: 0;
  border: 0;
  font: inherit;
  text-align: left;
  color: var(--accent);
  background: none;
  cursor: pointer;
}
.opener[aria-expanded="true"] .el-icon {
  rotate: 90deg;
}
.plain {
  margin: 0 8px 0 20px;
}
.rules > tbody > .detail {
  background: none;
}
.detail > td {
  padding-left: 36px;
}
.stack {
  gap: 10px;
}
.stack > a {
  align-self: flex-start;
}
</style>
