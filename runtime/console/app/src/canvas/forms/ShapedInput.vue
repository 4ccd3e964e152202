<script setup lang="ts">
import { Close, Plus } from "@element-plus/icons-vue";
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { asList, asObject, asText, isObject, shown, withMember, type Json, type JsonObject } from "../model/json";
import JsonInput from "./JsonInput.vue";
import OptionList from "./OptionList.vue";
import PairsInput from "./PairsInput.vue";
import { spelled } from "./scalars";
import { fieldSuggestions, ownSlot, suggestZones, useSurroundings, type Slot } from "./slot";

/** An option of the type `any`. Those whose shape is known get a form, as long as the value has that shape. */
const props = defineProps<{ option: Slot; value: Json | undefined }>();
const emit = defineEmits<{ change: [value: Json | undefined] }>();
const surroundings = useSurroundings();

const isFlat = (value: Json | undefined) =>
  value == null || (isObject(value) && Object.values(value).every((item) => !isObject(item) && !Array.isArray(item)));
const shape = computed(() => {
  const { option, value } = props;
  if (option.type === "json") return undefined;
  if (option.key === "on")
    return isFlat(value) || asList(value).every((item) => typeof item === "string") ? "on" : undefined;
  if (option.key === "mappings")
    return value == null || (Array.isArray(value) && value.every(isObject)) ? "mappings" : undefined;
  return ["map", "params", "window"].includes(option.key) && isFlat(value) ? option.key : undefined;
});

const ours = () => fieldSuggestions(surroundings.value.fields);
const theirs = () => fieldSuggestions(surroundings.value.otherFields);
const keepingType = (text: string, before: Json) => (typeof before === "string" ? text : (spelled(text) ?? text));

// A field of both sides is written alone, and shown with its right side blank.
const joinPairs = computed(() => {
  const pairs = isObject(props.value)
    ? Object.entries(props.value)
    : asList(props.value).map((name) => [asText(name), name]);
  return Object.fromEntries(pairs.map(([left, right]) => [left, right === left ? "" : right])) as JsonObject;
});
let typedPairs: JsonObject | undefined;
let typedValue: Json | undefined;
const shownPairs = computed(
  () => (typedValue !== undefined && props.value === typedValue ? typedPairs : undefined) ?? joinPairs.value,
);

function setJoinPairs(given: JsonObject | undefined): void {
  const pairs = Object.entries(given ?? {}).map(([left, right]) => [left, shown(right) || left]);
  typedPairs = given;
  typedValue =
    given && (pairs.every(([left, right]) => left === right) ? Object.keys(given) : Object.fromEntries(pairs));
  emit("change", typedValue);
}

const windowSlots = computed(() => [
  ownSlot("field", "field"),
  ownSlot("day", "string"),
  ownSlot("from", "string"),
  ownSlot("before", "string"),
  ownSlot("zone", "string", { suggest: suggestZones }),
]);
const mappingSlots = computed(() => [
  ownSlot("left", "field", { isRequired: true }),
  ownSlot("right", "other_string", { isRequired: true }),
  ownSlot("castType", "string", { choices: ["string", "bigint", "double"], isAdvanced: true }),
  ownSlot("leftDefault", "value", { isAdvanced: true }),
  ownSlot("rightDefault", "value", { isAdvanced: true }),
  ownSlot("transform", "any", { isAdvanced: true }),
]);

const orNothing = (value: JsonObject | Json[]) => (Object.keys(value).length > 0 ? value : undefined);
const mappings = computed(() => asList(props.value).map(asObject));
</script>

<template>
  <PairsInput
    v-if="shape === 'on'"
    :value="shownPairs"
    :headings="[t('canvas.form.thisSide'), t('canvas.form.otherSide')]"
    :blank="t('canvas.form.sameName')"
    :suggest="[ours, theirs]"
    @change="setJoinPairs"
  />
  <PairsInput
    v-else-if="shape === 'map' || shape === 'params'"
    :value="asObject(value)"
    :headings="[t(`canvas.form.${shape}.key`), t(`canvas.form.${shape}.value`)]"
    :read="keepingType"
    @change="emit('change', $event)"
  />
  <div v-else-if="shape === 'window'" class="inset">
    <OptionList
      :options="windowSlots"
      :values="asObject(value)"
      @change="(key, item) => emit('change', orNothing(withMember(asObject(value), key, item)))"
    />
  </div>
  <template v-else-if="shape === 'mappings'">
    <div v-for="(mapping, i) in mappings" :key="i" class="inset">
      <el-button
        link
        class="corner"
        :icon="Close"
        :aria-label="t('canvas.form.removeRow', { row: i + 1 })"
        @click="emit('change', orNothing(mappings.toSpliced(i, 1)))"
      />
      <OptionList
        :options="mappingSlots"
        :values="mapping"
        @change="(key, item) => emit('change', mappings.with(i, withMember(mapping, key, item)))"
      />
    </div>
    <el-button link type="primary" :icon="Plus" @click="emit('change', [...mappings, {}])">{{
      t("canvas.form.addRow")
    }}</el-button>
  </template>
  <JsonInput v-else :label="option.label" :value="value" @change="emit('change', $event)" />
</template>
