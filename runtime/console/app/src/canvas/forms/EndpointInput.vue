<script setup lang="ts">
import { computed } from "vue";
import { api, ok } from "@/shared/api";
import { formatBytes } from "@/shared/format";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";
import { asObject, asText, isObject, withMember, type Json } from "../model/json";
import { datasourcesFor, isLiteral, optionsOf, resources, type Purpose } from "../resources";
import type { EndpointOption } from "../types";
import OptionList from "./OptionList.vue";
import { ownSlot, slotOfEndpointOption, type Slot, type Suggestion } from "./slot";

const LITERAL = "literal:";
const FORMATS: Record<string, string> = {
  csv: "csv",
  tsv: "csv",
  json: "json",
  jsonl: "jsonl",
  ndjson: "jsonl",
  xlsx: "xlsx",
  parquet: "parquet",
  log: "lines",
};

const props = defineProps<{
  value: Json | undefined;
  purpose: Purpose;
  takesDictionary?: boolean;
  isOptional?: boolean;
  isDisabled?: boolean;
}>();
const emit = defineEmits<{ change: [value: Json | undefined, key?: string] }>();

const object = computed(() => asObject(props.value));
const usable = computed(() => datasourcesFor(props.purpose));
const chosen = computed(() => {
  if (isLiteral(props.value)) return LITERAL;
  const kind = ["datasource", "dictionary"].find((key) => object.value[key]);
  return kind && `${kind}:${asText(object.value[kind])}`;
});

/** Options that the new data source has too are kept. */
function choose(choice: string | undefined): void {
  if (!choice) return emit("change", undefined);
  if (choice === LITERAL) return emit("change", { url: "" });
  const [kind] = choice.split(":");
  const reference = { [kind]: choice.slice(kind.length + 1) };
  const known = optionsOf(reference, props.purpose).map((option) => option.name);
  emit("change", {
    ...reference,
    ...Object.fromEntries(Object.entries(object.value).filter(([key]) => known.includes(key))),
  });
}

const listings = new Map<string, Promise<Suggestion[]>>();
function browse(typed: string): Promise<Suggestion[]> {
  const [name, path] = [asText(object.value.datasource), typed.slice(0, Math.max(0, typed.lastIndexOf("/")))];
  const key = JSON.stringify([name, path]);
  const listing =
    listings.get(key) ??
    ok(api.GET("/api/datasources/{name}/entries", { params: { path: { name }, query: path ? { path } : {} } })).then(
      ({ items }) =>
        items.map((item) => ({
          value: item.is_folder ? `${item.path}/` : item.path,
          note: item.size == null ? "" : formatBytes(item.size),
        })),
    );
  listings.set(key, listing);
  return listing;
}

function suitsFormat(option: EndpointOption): boolean {
  const ending = /\.(\w+)(?:\.(?:gz|zst))?$/.exec(asText(object.value.path))?.[1].toLowerCase() ?? "";
  const format = asText(object.value.format) || FORMATS[ending];
  return !option.formats || !format || option.formats.includes(format) || option.name in object.value;
}

const slots = computed((): Slot[] => {
  const declared = optionsOf(props.value, props.purpose);
  const strays = Object.keys(object.value).filter(
    (key) => key !== "datasource" && key !== "dictionary" && !declared.some((option) => option.name === key),
  );
  return [
    ...declared
      .filter(suitsFormat)
      .map((option) => ({ ...slotOfEndpointOption(option), ...(option.browse && { suggest: browse }) })),
    ...strays.map((key) => ({ key, type: "json", label: key, doc: t("canvas.form.unknownKey") })),
  ];
});

const isAddress = computed(() => !isObject(props.value) || Object.keys(props.value).join() === "url");
const literalSlots = computed(() => [
  ownSlot("address", isAddress.value ? "string" : "any", { isLocked: !can("admin") }),
]);
const literalValues = computed(() => ({
  address: isAddress.value ? (object.value.url ?? props.value ?? "") : object.value,
}));
</script>

<template>
  <div class="choice">
    <div v-if="!isOptional" class="label">{{ t("canvas.endpoint.datasource") }}</div>
    <el-select
      :model-value="chosen"
      filterable
      :default-first-option="!chosen"
      :clearable="isOptional"
      :disabled="isDisabled"
      :aria-label="t(takesDictionary ? 'canvas.endpoint.dictionary' : 'canvas.endpoint.datasource')"
      :placeholder="t(isOptional ? 'canvas.form.unset' : 'canvas.endpoint.choose')"
      @update:model-value="choose"
    >
      <template #label="{ value: choice }">{{
        choice === LITERAL ? t("canvas.endpoint.literal") : String(choice).replace(/^\w+:/, "")
      }}</template>
      <el-option-group
        v-if="takesDictionary && resources.dictionaries.length > 0"
        :label="t('canvas.endpoint.dictionary')"
      >
        <el-option v-for="name in resources.dictionaries" :key="name" :value="`dictionary:${name}`" :label="name" />
      </el-option-group>
      <el-option-group v-if="usable.length > 0" :label="t('canvas.endpoint.datasource')">
        <el-option v-for="each in usable" :key="each.name" :value="`datasource:${each.name}`" :label="each.name">
          {{ each.name }} <small class="muted">{{ each.kind }}</small>
        </el-option>
      </el-option-group>
      <el-option v-if="can('admin')" :value="LITERAL" :label="t('canvas.endpoint.literal')" />
    </el-select>
    <p v-if="usable.length === 0 && !chosen && !isOptional" class="hint">
      {{ t(`canvas.endpoint.none.${purpose}`) }}
      <RouterLink v-if="can('admin')" to="/datasources">{{ t("canvas.endpoint.register") }}</RouterLink>
    </p>
  </div>
  <OptionList
    v-if="chosen === LITERAL"
    :options="literalSlots"
    :values="literalValues"
    @change="(key, item) => emit('change', isAddress ? { url: item ?? '' } : (item ?? { url: '' }), key)"
  />
  <OptionList
    v-else-if="chosen"
    :key="chosen"
    :options="slots"
    :values="object"
    @change="(key, item) => emit('change', withMember(object, key, item), key)"
  />
</template>

<style scoped>
.choice {
  margin-bottom: 12px;
}
.choice:last-child {
  margin-bottom: 0;
}
.label {
  margin-bottom: 3px;
  font-size: 13px;
  font-weight: 500;
}
</style>
