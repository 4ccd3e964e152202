<script setup lang="ts">
import { computed, ref, useId } from "vue";
import { t } from "@/shared/i18n";
import type { Graph } from "./graph";
import GraphView from "./GraphView.vue";

/** A graph with a list of its `choices` beside it. The slot says in words what the chosen one's path is. */
const props = defineProps<{
  graph: Graph;
  choices: { id: string; label: string; group?: string }[];
  title: string;
  hint: string;
}>();
const chosen = defineModel<string>();

const group = useId();
const sought = ref("");
const shown = computed(() =>
  props.choices.filter(({ label }) => label.toLowerCase().includes(sought.value.trim().toLowerCase())),
);
</script>

<template>
  <div class="card flush frame">
    <div class="side">
      <el-input v-model="sought" type="search" :placeholder="t('shared.search')" :aria-label="t('shared.search')" />
      <div class="choices" role="radiogroup" :aria-label="title">
        <template v-for="(choice, at) in shown" :key="choice.id">
          <div v-if="choice.group !== shown[at - 1]?.group" class="hint group">{{ choice.group }}</div>
          <label
            ><input v-model="chosen" class="unseen" type="radio" :name="group" :value="choice.id" />{{
              choice.label
            }}</label
          >
        </template>
      </div>
      <p v-if="shown.length === 0" class="muted">{{ t("lineage.noMatch") }}</p>
    </div>
    <GraphView v-model="chosen" class="drawing" :graph="graph" :label="t('lineage.drawing')" />
    <div class="told" role="status">
      <slot
        ><span class="muted">{{ hint }}</span></slot
      >
    </div>
  </div>
</template>

<style scoped>
.frame {
  display: grid;
  grid-template: minmax(0, 1fr) auto / 200px minmax(0, 1fr);
  min-height: 240px;
  max-height: max(360px, 100vh - 230px);
}
.side {
  display: flex;
  flex-direction: column;
  grid-row: span 2;
  gap: 8px;
  min-height: 0;
  padding: 12px 8px;
  border-right: 1px solid var(--line);
}
.choices {
  overflow: auto;
}
.group {
  padding: 2px 10px;
}
label {
  position: relative;
  display: block;
  padding: 5px 10px;
  border-radius: 6px;
  overflow-wrap: anywhere;
  cursor: pointer;
}
label:hover {
  background: var(--sunken);
}
label:has(:checked) {
  font-weight: 600;
  color: var(--accent);
  background: var(--accent-soft);
}
label:has(:focus-visible) {
  outline: 2px solid var(--accent);
  outline-offset: -2px;
}
.told {
  padding: 10px 16px;
  border-top: 1px solid var(--line);
  overflow-wrap: anywhere;
}
.told :deep(p) {
  margin: 0;
}
</style>
