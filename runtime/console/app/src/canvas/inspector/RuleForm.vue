<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import OptionList from "../forms/OptionList.vue";
import { slotOfOption, type Slot } from "../forms/slot";
import { setValue } from "../model/edits";
import { routesOf, type Node } from "../model/graph";
import { asObject, asText, withMember, type Json } from "../model/json";
import { entryOf, mayUse } from "../resources";
import { plain } from "../words";
import RouteList from "./RouteList.vue";
import RuleExamples from "./RuleExamples.vue";

const props = defineProps<{ node: Node }>();
const emit = defineEmits<{ add: [] }>();
const { graph, apply } = useEditor();

const entry = computed(() => entryOf(props.node));
const values = computed(() => asObject(props.node.value));

const slots = computed((): Slot[] => {
  const { node } = props;
  const declared = entry.value?.options ?? [];
  const isOnCanvas = (name: string) => (name === "with" && node.takesSide) || (name === "routes" && node.branches);
  const strays = Object.keys(values.value).filter(
    (key) => key !== "name" && !declared.some((option) => option.name === key),
  );
  const own = declared
    .filter((option) => !isOnCanvas(option.name))
    .map((option, i) => slotOfOption(node, asText(values.value.name), option, i));
  return [
    ...own.map((slot) => (node.branches && slot.key === "otherwise" ? { ...slot, choices: routesOf(node) } : slot)),
    ...strays.map((key) => ({ key, type: "json", label: key, doc: entry.value && t("canvas.form.unknownKey") })),
  ].map((slot: Slot) => ({ ...slot, isLocked: slot.isLocked || !mayUse(entry.value) }));
});

function change(key: string, value: Json | undefined): void {
  apply(setValue(graph.value, props.node.id, withMember(values.value, key, value)), `${props.node.id} ${key}`);
}
</script>

<template>
  <OptionList :options="slots" :values="values" @change="change" />
  <RouteList v-if="node.branches" :node="node" @add="emit('add')" />
  <details v-if="entry && (entry.details || entry.examples.length > 0)">
    <summary>{{ t("canvas.examples.title") }}</summary>
    <p
      v-for="(paragraph, i) in plain(entry.details)
        .split(/\n\s*\n/)
        .filter(Boolean)"
      :key="i"
      lang="en"
      class="hint"
    >
      {{ paragraph }}
    </p>
    <RuleExamples :examples="entry.examples" />
  </details>
</template>
