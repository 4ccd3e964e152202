<script setup lang="ts">
import { computed } from "vue";
import type { Schema } from "@/shared/api";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";

type Outcome = Schema<"ReplayOutcome">;

const props = defineProps<{ outcome: Outcome; tense: "would" | "did" }>();

const figures = computed(() =>
  (["passed", "still_dirty", "dropped", "left"] as const).filter((name, at) => at < 2 || props.outcome[name] > 0),
);

/** Runs that were left for the same reason are told of once. */
const refusals = computed(() => {
  const kinds = new Map<string, Outcome["refusals"]>();
  for (const refusal of props.outcome.refusals) {
    const key = `${refusal.code} ${refusal.detail}`;
    kinds.set(key, [...(kinds.get(key) ?? []), refusal]);
  }
  return [...kinds].map(([key, runs]) => ({
    key,
    ...runs[0],
    runs,
    count: runs.reduce((sum, one) => sum + one.count, 0),
  }));
});

const warnings = computed(() => new Set(props.outcome.parts.flatMap((part) => part.warnings)));
</script>

<template>
  <div class="stack">
    <dl class="figures">
      <div v-for="name in figures" :key="name" :class="name">
        <dt>{{ t(`dirty.replay.${tense}.${name}`) }}</dt>
        <dd>{{ formatNumber(outcome[name]) }}</dd>
      </div>
    </dl>
    <div
      v-if="outcome.parts.length"
      class="scroll parts"
      role="group"
      tabindex="0"
      :aria-label="t('dirty.replay.parts')"
    >
      <table class="table">
        <thead>
          <tr>
            <th scope="col">{{ t("dirty.replay.target") }}</th>
            <th scope="col">{{ t("dirty.replay.params") }}</th>
            <th scope="col" class="numeric">{{ t(`dirty.replay.${tense}.passed`) }}</th>
            <th scope="col">{{ t("dirty.replay.rejected_by") }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(part, at) in outcome.parts" :key="at">
            <td :title="part.target">
              {{ part.target.startsWith("/") ? part.target.split("/").at(-1) : part.target }}
            </td>
            <td>
              <div v-for="(value, name) in part.params" :key="name" class="mono">{{ name }}={{ value }}</div>
              <span v-if="!Object.keys(part.params).length" class="muted">–</span>
            </td>
            <td class="numeric">{{ formatNumber(part.passed) }} / {{ formatNumber(part.judged) }}</td>
            <td>{{ part.rules.map((rule) => `${rule.name} ${formatNumber(rule.count)}`).join(", ") || "–" }}</td>
          </tr>
        </tbody>
      </table>
    </div>
    <div v-for="refusal in refusals" :key="refusal.key" class="note">
      <strong>{{ t("dirty.replay.refused", { count: formatNumber(refusal.count) }, refusal.count) }}</strong>
      {{ t(`dirty.refusals.${refusal.code}`) }}
      <div v-if="refusal.detail" class="mono">{{ refusal.detail }}</div>
      <details>
        <summary>{{ t("dirty.replay.which", { count: refusal.runs.length }, refusal.runs.length) }}</summary>
        <div v-for="one in refusal.runs" :key="`${one.run} ${one.step}`" class="mono">{{ one.run }}</div>
      </details>
    </div>
    <div v-for="warning in warnings" :key="warning" class="note">
      <strong>{{ t("dirty.replay.warning") }}</strong> {{ warning }}
    </div>
  </div>
</template>

<style scoped>
.figures {
  display: flex;
  gap: 12px;
  margin: 0;
  color: var(--text);
}
.figures > div {
  flex: 1;
  padding: 10px 14px;
  border-radius: var(--radius);
  background: var(--sunken);
}
.figures .passed {
  background: var(--good-soft);
}
dd {
  margin: 0;
  font-size: 24px;
  font-weight: 600;
}
.parts {
  max-height: 220px;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}
.table th,
.table td {
  padding: 6px 12px;
}
.note {
  padding: 9px 12px;
  border-radius: var(--radius);
  color: var(--text);
  background: var(--warn-soft);
  overflow-wrap: anywhere;
}
summary {
  padding: 2px 0;
  cursor: pointer;
}
</style>
