<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { Exact, shown, type Json } from "../model/json";
import { isFit, retyped, spelled } from "./scalars";
import { fieldSuggestions, placeholderOf, useSurroundings, type Slot } from "./slot";
import SuggestInput from "./SuggestInput.vue";

const props = defineProps<{ option: Slot; value: Json | undefined }>();
const emit = defineEmits<{ change: [value: Json | undefined] }>();
const surroundings = useSurroundings();

const text = computed(() => shown(props.value));
const suggest = computed(() => {
  if (props.option.type === "field") return () => fieldSuggestions(surroundings.value.fields);
  return props.option.type === "other_string"
    ? () => fieldSuggestions(surroundings.value.otherFields)
    : props.option.suggest;
});
const mayBeEmpty = computed(() => props.option.isRequired && props.option.type === "string" && !text.value);

function type(typed: string): void {
  const kind = props.option.type;
  if (typed === "") emit("change", undefined);
  else if (kind === "value") emit("change", retyped(typed, props.value));
  else emit("change", (["integer", "number", "amount"].includes(kind) && Exact.parse(typed)) || typed);
}
</script>

<template>
  <SuggestInput
    :model-value="text"
    :label="option.label"
    :placeholder="placeholderOf(option)"
    :suggest="suggest"
    @update:model-value="type"
  />
  <p v-if="!isFit(option.type, value)" class="hint wrong" role="alert">{{ t(`canvas.form.needs.${option.type}`) }}</p>
  <el-checkbox
    v-if="option.type === 'value' && spelled(text) !== undefined"
    size="small"
    :model-value="typeof value === 'string'"
    :label="t('canvas.form.asText')"
    @update:model-value="emit('change', $event ? text : spelled(text))"
  />
  <el-checkbox
    v-if="mayBeEmpty && option.key === 'with'"
    size="small"
    :model-value="value === ''"
    :label="t('canvas.form.emptyText')"
    @update:model-value="emit('change', $event ? '' : undefined)"
  />
</template>

<style scoped>
.wrong {
  color: var(--bad);
}
</style>
