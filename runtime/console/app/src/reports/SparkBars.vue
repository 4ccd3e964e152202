<script setup lang="ts">
import { computed } from "vue";
import { shareOf } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";

/** A share for each day, small enough for a table's row. With `marksAny`, every day with a count stands out. */
const props = defineProps<{ trend: Schema<"Trend">; days: string[]; marksAny?: boolean }>();

const HEIGHT = 24;
const shares = computed(() => props.trend.count.map((count, at) => shareOf(count, props.trend.of[at])));
const highest = computed(() => Math.max(0, ...shares.value.map((share) => share ?? 0)));

function bars(marked: boolean): string {
  const { count, stands_out } = props.trend;
  const drawn = shares.value.map((share, at) => {
    if (share === undefined || (props.marksAny ? count[at] > 0 : stands_out.includes(at)) !== marked) return "";
    return `M${at},${HEIGHT}v-${Math.max(1.5, (HEIGHT * share) / (highest.value || 1))}h0.8V${HEIGHT}z`;
  });
  return drawn.join("");
}

const summary = computed(() => {
  if (highest.value === 0) return t("reports.sparkNone");
  const day = props.days[shares.value.indexOf(highest.value)];
  return t("reports.sparkHighest", { day, share: formatPercent(highest.value) });
});
</script>

<template>
  <svg class="spark" role="img" :viewBox="`0 0 ${shares.length} ${HEIGHT}`" preserveAspectRatio="none">
    <title>{{ summary }}</title>
    <path class="usual" :d="bars(false)" />
    <path class="marked" :d="bars(true)" />
  </svg>
</template>

<style scoped>
.spark {
  display: block;
  flex: none;
  width: 130px;
  height: 24px;
}
.usual {
  fill: var(--line-strong);
}
.marked {
  fill: var(--bad);
}
</style>
