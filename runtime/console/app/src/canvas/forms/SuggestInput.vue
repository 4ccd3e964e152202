<script setup lang="ts">
import type { AutocompleteInstance } from "element-plus";
import { onMounted, ref, watch } from "vue";
import { useSurroundings, type Slot, type Suggestion } from "./slot";

const MOST = 60;

/** Free text, with suggestions. After `$` or `${` they are the job's parameters. */
const props = defineProps<{ label: string; placeholder?: string; suggest?: Slot["suggest"] }>();
const text = defineModel<string>({ required: true });
const surroundings = useSurroundings();

let isTyping = false;

async function suggestions(typed: string): Promise<Suggestion[]> {
  const [, before, begun] = /^(.*)\$\{([\w.]*)$/s.exec(typed === "$" ? "${" : typed) ?? [];
  if (begun !== undefined) {
    return [...new Set([...surroundings.value.params, "bizDate"])]
      .filter((name) => name.startsWith(begun))
      .map((name) => ({ value: `${before}\${${name}}` }));
  }
  const all = (await props.suggest?.(typed)) ?? [];
  const near = all.filter(({ value }) => value.toLowerCase().includes(typed.toLowerCase()));
  if (!near.some(({ value }) => value === typed && !value.endsWith("/"))) return near.slice(0, MOST);
  // One that was typed in full needs no list. On coming back to it, the others are wanted.
  return (isTyping ? (near.length > 1 ? near : []) : all).slice(0, MOST);
}

function type(typed: string | number): void {
  isTyping = true;
  text.value = String(typed);
}

function fetchSuggestions(typed: string, give: (found: Suggestion[]) => void): void {
  void suggestions(typed).then(give, () => give([]));
}

// Element Plus points these at elements that do not exist while the list is closed.
const box = ref<AutocompleteInstance>();
function forgetList(): void {
  for (const name of ["aria-controls", "aria-activedescendant"]) box.value?.inputRef?.ref?.removeAttribute(name);
}
onMounted(forgetList);

// The fields may arrive while the list is open.
watch(
  () => surroundings.value.fields.length + surroundings.value.otherFields.length,
  () => box.value?.activated && box.value.getData(text.value),
);
</script>

<template>
  <el-autocomplete
    ref="box"
    :model-value="text"
    :fetch-suggestions="fetchSuggestions"
    :placeholder="placeholder"
    :aria-label="label"
    :debounce="0"
    hide-loading
    fit-input-width
    spellcheck="false"
    @blur="((isTyping = false), forgetList())"
    @update:model-value="type"
  >
    <template #default="{ item }">
      <span class="suggestion"
        ><span>{{ item.value }}</span
        ><span class="muted">{{ item.note }}</span></span
      >
    </template>
  </el-autocomplete>
</template>

<style scoped>
.suggestion {
  display: flex;
  justify-content: space-between;
  gap: 8px;
}
.suggestion :first-child {
  overflow: hidden;
  text-overflow: ellipsis;
}
.muted {
  font-size: 12px;
}
</style>
