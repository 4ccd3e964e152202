<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { shown, type Json } from "../model/json";
import * as words from "../words";
import { spelled } from "./scalars";
import { placeholderOf, useSurroundings, type Slot } from "./slot";

const props = defineProps<{ option: Slot; value: Json | undefined }>();
const emit = defineEmits<{ change: [value: Json | undefined] }>();
const surroundings = useSurroundings();

const choices = computed(() => props.option.choices ?? ["true", "false"]);
const params = computed(() => surroundings.value.params.map((name) => `\${${name}}`));

function choose(text: string | undefined): void {
  const isText = props.option.type === "string" || props.option.type === "field";
  emit("change", text && !isText ? (spelled(text) ?? text) : text || undefined);
}
</script>

<template>
  <el-select
    :model-value="shown(value) || undefined"
    clearable
    :aria-label="option.label"
    :placeholder="placeholderOf(option) || t('canvas.form.unset')"
    @update:model-value="choose"
  >
    <el-option v-for="choice in choices" :key="choice" :value="choice" :label="words.choice(option.key, choice)" />
    <el-option-group v-if="params.length > 0" :label="t('canvas.slots.params.label')">
      <el-option v-for="param in params" :key="param" :value="param" />
    </el-option-group>
  </el-select>
</template>
