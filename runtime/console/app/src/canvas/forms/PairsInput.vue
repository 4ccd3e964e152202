<script setup lang="ts">
import { Close, Plus } from "@element-plus/icons-vue";
import { nextTick, ref, shallowRef, watch } from "vue";
import { t } from "@/shared/i18n";
import { areEqual, shown, type Json, type JsonObject } from "../model/json";
import { pastedRows } from "./pasted";
import type { Slot } from "./slot";
import SuggestInput from "./SuggestInput.vue";

type Pair = [key: string, value: Json];

/** An object, as rows of a key and a value. A row with no key, or with an earlier row's, is not yet part of it. */
const props = defineProps<{
  value: JsonObject;
  headings: [string, string];
  suggest?: [Slot["suggest"], Slot["suggest"]];
  /** What an empty value stands for. */
  blank?: string;
  read?: (text: string, before: Json) => Json;
}>();
const emit = defineEmits<{ change: [value: JsonObject | undefined] }>();
const rows = shallowRef<Pair[]>([]);
const box = ref<HTMLElement>();

const isRepeat = (index: number) =>
  rows.value[index][0] !== "" && rows.value.findIndex(([key]) => key === rows.value[index][0]) < index;
const gathered = () => Object.fromEntries(rows.value.filter(([key], i) => key !== "" && !isRepeat(i)));

watch(
  () => props.value,
  (value) => {
    if (!areEqual(value, gathered())) rows.value = Object.entries(value);
  },
  { immediate: true },
);

function splice(index: number, ...pairs: Pair[]): void {
  rows.value = [...rows.value.slice(0, index), ...pairs, ...rows.value.slice(index + 1)];
  emit("change", Object.keys(gathered()).length > 0 ? gathered() : undefined);
}

async function addRow(): Promise<void> {
  rows.value = [...rows.value, ["", ""]];
  await nextTick();
  [...(box.value?.querySelectorAll("input") ?? [])].at(-2)?.focus();
}

/** Two columns that are copied from a spreadsheet become rows. */
function onPaste(event: ClipboardEvent, index: number): void {
  const lines = pastedRows(event.clipboardData?.getData("text") ?? "");
  if (lines.length === 0 || lines.some((cells) => cells.length !== 2)) return;
  event.preventDefault();
  splice(
    index,
    ...(rows.value[index][0] ? [rows.value[index]] : []),
    ...lines.map(([key, value]): Pair => [key, value]),
  );
}
</script>

<template>
  <div ref="box" class="pairs">
    <div v-if="rows.length > 0" class="pair hint" aria-hidden="true">
      <span>{{ headings[0] }}</span><span>{{ headings[1] }}</span>
    </div>
    <div v-for="([key, item], i) in rows" :key="i" class="pair" @paste="onPaste($event, i)">
      <SuggestInput
        :model-value="key"
        :label="`${headings[0]} ${i + 1}`"
        :suggest="suggest?.[0]"
        @update:model-value="splice(i, [$event, item])"
      />
      <SuggestInput
        :model-value="shown(item)"
        :label="`${headings[1]} ${i + 1}`"
        :placeholder="blank"
        :suggest="suggest?.[1]"
        @update:model-value="splice(i, [key, read?.($event, item) ?? $event])"
      />
      <el-button link :icon="Close" :aria-label="t('canvas.form.removeRow', { row: i + 1 })" @click="splice(i)" />
      <span v-if="isRepeat(i)" class="hint wrong" role="alert">{{ t("canvas.form.repeated") }}</span>
    </div>
    <el-button link type="primary" :icon="Plus" @click="addRow">{{ t("canvas.form.addRow") }}</el-button>
  </div>
</template>

<style scoped>
.pairs {
  width: 100%;
}
.pair {
  display: grid;
  grid-template-columns: 1fr 1fr 24px;
  gap: 0 4px;
  margin: 0 0 4px;
}
.wrong {
  grid-column: 1 / -1;
  color: var(--bad);
}
</style>
