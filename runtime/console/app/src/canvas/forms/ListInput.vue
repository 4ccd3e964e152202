<script setup lang="ts">
import { computed, ref } from "vue";
import { t } from "@/shared/i18n";
import { asList, shown, type Json } from "../model/json";
import { pastedRows } from "./pasted";
import { spelled } from "./scalars";
import { fieldSuggestions, placeholderOf, useSurroundings, type Slot, type Suggestion } from "./slot";

const props = defineProps<{ option: Slot; value: Json | undefined }>();
const emit = defineEmits<{ change: [value: Json | undefined] }>();
const surroundings = useSurroundings();

const items = computed(() => asList(props.value));
const texts = computed(() => items.value.map(shown));
const isTyped = computed(() => items.value.some((item) => typeof item !== "string"));
const offered = computed((): Suggestion[] => {
  const { type, choices, suggest } = props.option;
  if (type === "fields") return fieldSuggestions(surroundings.value.fields);
  if (type === "other_strings") return fieldSuggestions(surroundings.value.otherFields);
  const usual = suggest?.("");
  return choices?.map((value) => ({ value })) ?? (Array.isArray(usual) ? usual : []);
});

const invitation = computed(() =>
  props.option.choices ? "unset" : offered.value.length > 0 ? "chooseOrType" : "typeEach",
);

function choose(chosen: string[]): void {
  const itemOf = (text: string) =>
    items.value[texts.value.indexOf(text)] ?? (isTyped.value ? (spelled(text) ?? text) : text);
  emit("change", chosen.length > 0 ? chosen.map(itemOf) : undefined);
}

/** A column or a row that is copied from a spreadsheet becomes one item for each cell. */
function onPaste(event: ClipboardEvent): void {
  const cells = pastedRows(event.clipboardData?.getData("text") ?? "")
    .flat()
    .filter(Boolean);
  if (cells.length < 2) return;
  event.preventDefault();
  choose([...new Set([...texts.value, ...cells])]);
}

// The select would forget what was typed but not entered.
const typed = ref("");
function keepTyped(): void {
  const isFree = offered.value.length === 0 && !props.option.choices;
  if (isFree && typed.value && !texts.value.includes(typed.value)) choose([...texts.value, typed.value]);
  typed.value = "";
}
</script>

<template>
  <div class="list" @paste="onPaste" @input="typed = ($event.target as HTMLInputElement).value">
    <el-select
      :model-value="texts"
      multiple
      filterable
      default-first-option
      :allow-create="!option.choices"
      :reserve-keyword="false"
      :aria-label="option.label"
      :placeholder="placeholderOf(option) || t(`canvas.form.${invitation}`)"
      :no-data-text="t(option.choices ? 'shared.nothing' : 'canvas.form.typeEach')"
      @update:model-value="((typed = ''), choose($event))"
      @blur="keepTyped"
    >
      <el-option v-for="item in offered" :key="item.value" :value="item.value" :label="item.value" />
    </el-select>
  </div>
  <el-checkbox
    v-if="option.type === 'values' && texts.some((text) => spelled(text) !== undefined)"
    size="small"
    :model-value="isTyped"
    :label="t('canvas.form.byValue')"
    @update:model-value="emit('change', $event ? texts.map((text) => spelled(text) ?? text) : texts)"
  />
</template>

<style scoped>
.list {
  width: 100%;
}
</style>
