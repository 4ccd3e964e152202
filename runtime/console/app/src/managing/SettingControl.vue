<script setup lang="ts">
import { computed } from "vue";
import { hasMessage, t } from "@/shared/i18n";
import { docOf, isSecret, labelOf, type Entered, type FormOption } from "./draft";

/** `stored` is of a secret: it is "kept" if left empty, or "stale" once it would go somewhere new. */
const props = defineProps<{ option: FormOption; stored?: "kept" | "stale"; isFaulty?: boolean }>();
const entered = defineModel<Entered | undefined>();
const removed = defineModel<boolean | undefined>("removed");

const isList = computed(() => props.option.type === "strings");
const text = computed({
  get: () => (typeof entered.value === "string" ? entered.value : ""),
  set: (value) => (entered.value = value),
});
const isOn = computed({
  get: () => entered.value === true || (entered.value === undefined && props.option.default === "true"),
  set: (value) => (entered.value = value),
});
const isStale = computed(() => props.stored === "stale" && !removed.value);

const inputType = computed(() => {
  if (isList.value || props.option.type === "secret_text") return "textarea";
  return isSecret(props.option) ? "password" : "text";
});

const placeholder = computed(() => {
  if (props.stored && !removed.value) return t(`managing.secret.${props.stored}`);
  return isList.value ? t("managing.one_a_line") : props.option.default;
});

function choiceLabel(choice: string): string {
  const key = `managing.choices.${props.option.name}.${choice}`;
  return hasMessage(key) ? t(key) : choice;
}
</script>

<template>
  <el-form-item :label="labelOf(option)" :class="{ 'is-error': isFaulty, needed: option.required }">
    <el-switch v-if="option.type === 'boolean'" v-model="isOn" />
    <el-select
      v-else-if="option.one_of"
      v-model="entered"
      :multiple="isList"
      :placeholder="option.default ?? ' '"
      clearable
    >
      <el-option v-for="choice in option.one_of" :key="choice" :value="choice" :label="choiceLabel(choice)" />
    </el-select>
    <el-input
      v-else
      v-model="text"
      :type="inputType"
      :autosize="{ minRows: 1, maxRows: 6 }"
      :placeholder="placeholder"
      :required="option.required || isStale"
      :disabled="removed"
      :autocomplete="isSecret(option) ? 'new-password' : 'off'"
      :inputmode="option.type === 'integer' ? 'numeric' : undefined"
      spellcheck="false"
    />
    <p v-if="docOf(option)" class="hint">{{ docOf(option) }}</p>
    <label v-if="stored" class="hint remove">
      <input v-model="removed" type="checkbox" />{{ t("managing.secret.remove", { name: labelOf(option) }) }}
    </label>
  </el-form-item>
</template>

<style scoped>
/* Not read out, since the input says that it is required. */
.needed :deep(.el-form-item__label)::after {
  content: " *" / "";
  color: var(--bad);
}
.remove {
  display: flex;
  align-items: center;
  gap: 4px;
  min-height: 24px;
}
</style>
