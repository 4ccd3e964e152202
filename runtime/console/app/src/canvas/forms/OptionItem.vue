<script setup lang="ts">
import { computed } from "vue";
import CodeEditor from "@/shared/CodeEditor.vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import { asText, type Json } from "../model/json";
import ChoiceInput from "./ChoiceInput.vue";
import EndpointInput from "./EndpointInput.vue";
import ListInput from "./ListInput.vue";

import ScalarInput from "./ScalarInput.vue";
import ShapedInput from "./ShapedInput.vue";
import { useSurroundings, type Slot } from "./slot";

const LISTS = ["fields", "strings", "other_strings", "values"];
const WRITTEN = ["rows", "results"];

const props = defineProps<{ option: Slot; value: Json | undefined }>();
const emit = defineEmits<{ change: [value: Json | undefined] }>();
const { isReadonly } = useEditor();
const surroundings = useSurroundings();

const isTick = computed(() => props.option.type === "boolean" && typeof props.value !== "string");
const isLocked = computed(() => isReadonly.value || props.option.isLocked);
const input = computed(() => {
  const { type, choices } = props.option;
  if (LISTS.includes(type)) return ListInput;
  if (choices || type === "boolean") return ChoiceInput;
  return type === "any" || type === "json" ? ShapedInput : ScalarInput;
});
const tick = (isOn: boolean) => emit("change", isOn === (props.option.fallback === true) ? undefined : isOn);
</script>

<template>
  <fieldset class="option" :disabled="isLocked && option.type !== 'lua'" :data-option="option.key">
    <el-form :disabled="isLocked" @submit.prevent>
      <div v-if="isTick" class="row spread">
        <el-checkbox
          :model-value="(value ?? option.fallback) === true"
          :label="option.label"
          @update:model-value="tick($event === true)"
        />
        <el-button
          v-if="surroundings.params.length > 0 && !isLocked && !option.isFixed"
          link
          size="small"
          class="mono"
          :title="t('canvas.form.byParam')"
          :aria-label="t('canvas.form.byParam')"
          @click="emit('change', `\${${surroundings.params[0]}}`)"
          >${…}</el-button
        >
      </div>
      <template v-else>
        <div class="label">
          {{ option.label }}<span v-if="option.isRequired" class="needed" :title="t('canvas.form.required')"> *</span>
        </div>
        <CodeEditor
          v-if="option.type === 'lua'"
          :model-value="asText(value)"
          :label="option.label"
          :is-readonly="isLocked"
          @update:model-value="emit('change', $event || undefined)"
        />
        <div v-else-if="option.type === 'endpoint'" class="inset">
          <EndpointInput
            :value="value"
            :purpose="WRITTEN.includes(option.key) ? 'write' : 'read'"
            :takes-dictionary="option.key === 'from'"
            is-optional
            @change="emit('change', $event)"
          />
        </div>
        <el-input
          v-else-if="option.type === 'text'"
          :model-value="asText(value)"
          type="textarea"
          class="mono"
          :rows="4"
          spellcheck="false"
          :aria-label="option.label"
          @update:model-value="emit('change', $event || undefined)"
        />
        <component :is="input" v-else :option="option" :value="value" @change="emit('change', $event)" />
      </template>
    </el-form>
    <p v-if="option.doc && option.doc !== option.label" class="hint">{{ option.doc }}</p>
    <p v-if="option.isLocked && !isReadonly" class="hint">{{ t("canvas.form.adminOnly") }}</p>
  </fieldset>
</template>

<style scoped>
.option {
  min-width: 0;
  margin: 0 0 12px;
  padding: 0;
  border: 0;
}
.label {
  margin-bottom: 3px;
  font-size: 13px;
  font-weight: 500;
}
.needed {
  color: var(--bad);
}
.option :deep(.el-checkbox) {
  height: 24px;
}
.option :deep(.inset) {
  position: relative;
  margin-bottom: 4px;
  padding-left: 10px;
  border-left: 2px solid var(--line);
}
.option :deep(.corner) {
  position: absolute;
  top: -2px;
  right: 0;
}
</style>
