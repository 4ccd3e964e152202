<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import { asObject, parse, shown } from "../model/json";
import type { Entry } from "../types";

const props = defineProps<{ examples: Entry["examples"] }>();
const rowOf = (json: string) => shown(asObject(parse(json)));

/** One with no single row and outcome is shown as `djlua rules` shows it. */
const listed = computed(() =>
  props.examples.map(({ call, text, row, becomes, rejected }) => {
    if (row === null || (becomes === null && rejected === null) || text.includes("-- after")) return { call: text };
    const outcome = becomes === null ? t("canvas.examples.rejected", { reason: reword(rejected) }) : rowOf(becomes);
    return { call, row: rowOf(row), outcome, isRejected: becomes === null };
  }),
);
</script>

<template>
  <div v-for="(example, i) in listed" :key="i" class="example">
    <template v-if="example.row !== undefined">
      <div>{{ example.row }}</div>
      <div :class="example.isRejected ? 'bad' : 'good'">→ {{ example.outcome }}</div>
    </template>
    <code class="muted">{{ example.call }}</code>
  </div>
</template>

<style scoped>
.example {
  margin: 6px 0;
  padding: 6px 8px;
  border-radius: 6px;
  background: var(--page);
  font-size: 12px;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
code {
  font-size: 11px;
}
.good {
  color: var(--good);
}
.bad {
  color: var(--bad);
}
</style>
