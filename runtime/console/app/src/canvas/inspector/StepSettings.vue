<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import OptionList from "../forms/OptionList.vue";
import { ownSlot } from "../forms/slot";
import { update } from "../model/edits";
import { hasSteps, stepNames, type Node } from "../model/graph";
import { withMember, type Json } from "../model/json";

const props = defineProps<{ source: Node }>();
const { graph, apply } = useEditor();

const slots = computed(() => [
  ownSlot("name", "string", { fallback: stepNames(graph.value).get(props.source.id) }),
  ownSlot("retries", "integer", { fallback: "0" }),
  ownSlot("backoff", "amount", { fallback: "1s", isAdvanced: true }),
  ownSlot("timeout", "amount", { isAdvanced: true }),
  ownSlot("max_dirty", "amount", { isAdvanced: true }),
  ownSlot("rule_timeout", "amount", { isAdvanced: true }),
  ownSlot("results", "endpoint", { isAdvanced: true }),
]);

function change(key: string, value: Json | undefined): void {
  const step = withMember(props.source.step ?? {}, key, value);
  apply(
    update(graph.value, props.source.id, { step: Object.keys(step).length > 0 ? step : undefined }),
    `${props.source.id} step ${key}`,
  );
}

const startsOpen = hasSteps(graph.value);
</script>

<template>
  <details :open="startsOpen">
    <summary>{{ t("canvas.settings.step") }}</summary>
    <OptionList :options="slots" :values="source.step ?? {}" @change="change" />
  </details>
</template>
