<script setup lang="ts">
import { ArrowDown, ArrowUp } from "@element-plus/icons-vue";
import { computed, reactive, ref, watchEffect } from "vue";
import { t } from "@/shared/i18n";
import { member, type Json, type JsonObject } from "../model/json";
import OptionItem from "./OptionItem.vue";
import type { Slot } from "./slot";

const props = defineProps<{ options: Slot[]; values: JsonObject }>();
const emit = defineEmits<{ change: [key: string, value: Json | undefined] }>();
const isUnfolded = ref(false);

// An option that has had a value stays in sight, or it would vanish under the hand that empties it.
const used = reactive(new Set<string>());
watchEffect(() => Object.keys(props.values).forEach((key) => used.add(key)));

const isFolded = (option: Slot) => option.isAdvanced && !used.has(option.key);
const inSight = computed(() => {
  const sorted = [...props.options].sort((a, b) => Number(a.isAdvanced ?? false) - Number(b.isAdvanced ?? false));
  return sorted.filter(
    (option) => (isUnfolded.value || !isFolded(option)) && (!option.isLocked || used.has(option.key)),
  );
});
</script>

<template>
  <OptionItem
    v-for="option in inSight"
    :key="option.key"
    :option="option"
    :value="member(values, option.key)"
    @change="emit('change', option.key, $event)"
  />
  <button
    v-if="options.some(isFolded)"
    type="button"
    class="more"
    :aria-expanded="isUnfolded"
    @click="isUnfolded = !isUnfolded"
  >
    {{ t(isUnfolded ? "canvas.form.fewer" : "canvas.form.more") }}
    <el-icon aria-hidden="true"><ArrowUp v-if="isUnfolded" /><ArrowDown v-else /></el-icon>
  </button>
</template>

<style scoped>
.more {
  display: flex;
  align-items: center;
  gap: 4px;
  min-height: 24px;
  margin-bottom: 8px;
  padding: 0;
  border: 0;
  background: none;
  color: var(--accent);
  font-size: 13px;
  cursor: pointer;
}
</style>
