<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import OptionList from "../forms/OptionList.vue";
import { ownSlot, type Slot } from "../forms/slot";
import { hasSteps, inReadingOrder } from "../model/graph";
import { asList } from "../model/json";
import { resources } from "../resources";
import * as words from "../words";
import NoteList from "./NoteList.vue";

const { graph, problems, notesOn, select, setJobKey } = useEditor();

const troubled = computed(() =>
  inReadingOrder(graph.value).flatMap((node) =>
    notesOn(node)
      .filter((note) => note.level !== "note")
      .slice(0, 1)
      .map((note) => ({ node, note })),
  ),
);

const slots = computed((): Slot[] => {
  const { job } = graph.value;
  if ("script" in job) return [];
  const areNames = asList(job.alerts).every((item) => typeof item === "string");
  const own = [
    ownSlot("params", "any"),
    ownSlot("max_dirty", "amount"),
    areNames ? ownSlot("alerts", "strings", { choices: resources.value.channels }) : ownSlot("alerts", "any"),
    ...(hasSteps(graph.value) || "atomic" in job ? [ownSlot("atomic", "boolean", { isFixed: true })] : []),
    ownSlot("results", "endpoint", { isAdvanced: true }),
    ownSlot("rule_timeout", "amount", { isAdvanced: true }),
  ];
  const strays = Object.keys(job).filter(
    (key) => !["layout", "rules", "checks"].includes(key) && !own.some((slot) => slot.key === key),
  );
  return [...own, ...strays.map((key) => ({ key, type: "json", label: key, doc: t("canvas.form.unknownKey") }))];
});
</script>

<template>
  <NoteList
    :notes="graph.nodes.length > 0 || 'script' in graph.job ? problems.filter((problem) => !problem.node) : []"
  />
  <ul v-if="troubled.length > 0" :aria-label="t('canvas.settings.problems')">
    <li v-for="{ node, note } in troubled" :key="node.id">
      <button type="button" :class="`is-${note.level}`" @click="select(node.id)">
        <strong>{{ words.title(node) }}</strong> {{ note.text }}
      </button>
    </li>
  </ul>
  <OptionList :options="slots" :values="graph.job" @change="setJobKey" />
  <slot />
</template>

<style scoped>
ul {
  margin: 0 0 12px;
  padding: 0;
  list-style: none;
}
button {
  width: 100%;
  margin-bottom: 4px;
  padding: 6px 10px;
  border: 0;
  border-radius: 6px;
  background: var(--warn-soft);
  color: var(--warn);
  font-size: 13px;
  text-align: left;
  overflow-wrap: anywhere;
  cursor: pointer;
}
.is-error {
  background: var(--bad-soft);
  color: var(--bad);
}
</style>
