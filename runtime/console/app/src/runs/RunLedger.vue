<script setup lang="ts">
import { computed } from "vue";
import { formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { shareOf } from "./words";

const TERMS = [
  { key: "read", sign: "" },
  { key: "added", sign: "+" },
  { key: "written", sign: "=" },
  { key: "dirty", sign: "+" },
  { key: "dropped", sign: "+" },
] as const;

const props = defineProps<{ counts: Record<(typeof TERMS)[number]["key"], number>; isSum?: boolean }>();

const rows = computed(() => props.counts.read + props.counts.added);
const unsettled = computed(() => rows.value - props.counts.written - props.counts.dirty - props.counts.dropped);
</script>

<template>
  <div>
    <ul class="ledger" :aria-label="t('runs.ledger.title')">
      <li v-for="({ key, sign }, index) in TERMS" :key="key" :class="counts[key] > 0 ? key : 'none'">
        <span v-if="sign" class="sign">{{ key === "written" && unsettled !== 0 ? "≠" : sign }}</span>
        <span class="term">
          <span class="muted">{{ t(`runs.ledger.${key}`) }}</span>
          <strong>{{ formatNumber(counts[key]) }}</strong>
          <small v-if="index > 1 && counts[key] > 0" class="muted">{{
            formatPercent(shareOf(counts[key], rows))
          }}</small>
        </span>
      </li>
    </ul>
    <p v-if="isSum" class="hint">{{ t("runs.ledger.sum") }}</p>
    <p v-if="unsettled > 0" class="hint">{{ t("runs.ledger.unsettled", { rows: formatNumber(unsettled) }) }}</p>
  </div>
</template>

<style scoped>
.ledger {
  display: flex;
  flex-wrap: wrap;
  gap: 8px 0;
  margin: 0;
  padding: 0;
  max-width: 820px;
  list-style: none;
}
li {
  display: flex;
  flex: 1 1 auto;
}
li:first-child {
  flex: none;
}
.sign {
  flex: 1;
  margin: 20px 16px 0;
  text-align: center;
  font-size: 22px;
  color: var(--muted);
}
.term {
  display: flex;
  flex-direction: column;
}
strong {
  font-size: 22px;
  font-weight: 600;
  font-variant-numeric: tabular-nums;
}
.written strong {
  color: var(--good);
}
.dirty strong {
  color: var(--bad);
}
.none strong {
  color: var(--muted);
}
</style>
