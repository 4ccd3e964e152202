<script setup lang="ts">
import { ref, watch } from "vue";
import { t } from "@/shared/i18n";
import { areEqual, parse, print, type Json } from "../model/json";

const props = defineProps<{ label: string; value: Json | undefined }>();
const emit = defineEmits<{ change: [value: Json | undefined] }>();
const text = ref("");
const isWrong = ref(false);
let given: Json | undefined;

watch(
  () => props.value,
  (value) => {
    if (areEqual(value, given)) return;
    [given, text.value, isWrong.value] = [value, value === undefined ? "" : print(value, "  "), false];
  },
  { immediate: true },
);

function type(typed: string): void {
  text.value = typed;
  try {
    given = typed.trim() ? parse(typed) : undefined;
    isWrong.value = false;
  } catch {
    isWrong.value = true;
    return;
  }
  emit("change", given);
}
</script>

<template>
  <el-input
    :model-value="text"
    type="textarea"
    class="mono"
    :rows="Math.min(10, text.split('\n').length + 1)"
    spellcheck="false"
    placeholder="JSON"
    :aria-label="label"
    @update:model-value="type"
  />
  <p v-if="isWrong" class="hint wrong" role="alert">{{ t("canvas.form.needs.json") }}</p>
</template>

<style scoped>
.wrong {
  color: var(--bad);
}
</style>
