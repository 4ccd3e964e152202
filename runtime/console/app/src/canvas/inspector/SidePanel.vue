<script setup lang="ts">
import { Back, Delete, Right } from "@element-plus/icons-vue";
import { computed, nextTick, ref } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import EndpointInput from "../forms/EndpointInput.vue";
import { provideSurroundings } from "../forms/slot";
import KindIcon from "../KindIcon.vue";
import { move, setValue } from "../model/edits";
import { steps } from "../model/graph";
import { isRefusal } from "../model/wiring";
import { isEndpoint, isLocked, purposeOf } from "../resources";
import * as words from "../words";
import JobSettings from "./JobSettings.vue";
import NoteList from "./NoteList.vue";
import RuleForm from "./RuleForm.vue";
import StepSettings from "./StepSettings.vue";
import WireList from "./WireList.vue";

const WAYS = [
  ["earlier", Back],
  ["later", Right],
] as const;

const props = defineProps<{ params: string[] }>();
const emit = defineEmits<{ leave: []; add: [] }>();
const { graph, selected, isReadonly, apply, removeSelection, notesOn, fieldsAt, otherFieldsAt } = useEditor();
const panel = ref<HTMLElement>();

provideSurroundings(() => ({
  fields: selected.value ? fieldsAt(selected.value.id) : [],
  otherFields: selected.value ? otherFieldsAt(selected.value.id) : [],
  params: props.params,
}));
const title = computed(() => (selected.value ? words.kindTitle(selected.value) : t("canvas.settings.title")));

async function focus(part: "form" | "wires"): Promise<void> {
  await nextTick();
  const first = panel.value?.querySelector<HTMLElement>(
    `.${part} :is(input:enabled, textarea:enabled, [contenteditable], button:enabled)`,
  );
  (first ?? panel.value)?.focus();
}

function remove(): void {
  removeSelection();
  emit("leave");
}

/** Escape first closes a list of choices that is open. */
function onEscape(event: KeyboardEvent): void {
  if (!(event.target as HTMLElement).closest('[role="combobox"][aria-expanded="true"]')) emit("leave");
}
defineExpose({ focus });
</script>

<template>
  <section ref="panel" class="panel" tabindex="-1" :aria-label="t('canvas.inspector')" @keydown.esc.capture="onEscape">
    <header>
      <KindIcon v-if="selected" :node="selected" />
      <h2>{{ title }}</h2>
      <template v-if="selected && !isReadonly">
        <template v-if="!isEndpoint(selected.kind)">
          <el-button
            v-for="[way, icon] in WAYS"
            :key="way"
            text
            size="small"
            :icon="icon"
            :disabled="isRefusal(move(graph, selected.id, way))"
            :title="t(`canvas.tools.${way}`)"
            :aria-label="t(`canvas.tools.${way}`)"
            @click="apply(move(graph, selected.id, way))"
          />
        </template>
        <el-button
          text
          size="small"
          :icon="Delete"
          :title="t('canvas.tools.remove')"
          :aria-label="t('canvas.tools.remove')"
          @click="remove"
        />
      </template>
    </header>
    <div v-if="selected" :key="selected.id" class="body scroll" :tabindex="isReadonly ? 0 : undefined">
      <p class="summary muted">{{ words.summary(selected) }}</p>
      <NoteList :notes="notesOn(selected)" />
      <div class="form">
        <EndpointInput
          v-if="isEndpoint(selected.kind)"
          :value="selected.value"
          :purpose="purposeOf(selected.kind)"
          :is-disabled="isReadonly || isLocked(selected)"
          @change="
            (value, key) =>
              selected &&
              apply(setValue(graph, selected.id, value ?? { datasource: '' }), key && `${selected.id} ${key}`)
          "
        />
        <RuleForm v-else :node="selected" @add="emit('add')" />
      </div>
      <StepSettings v-if="steps(graph).includes(selected)" :source="selected" />
      <WireList class="wires" :node="selected" />
    </div>
    <div v-else class="body scroll form" :tabindex="isReadonly ? 0 : undefined">
      <JobSettings><slot /></JobSettings>
    </div>
  </section>
</template>

<style scoped>
.panel {
  --el-disabled-text-color: var(--text);
  display: flex;
  flex-direction: column;
  min-height: 0;
  border-left: 1px solid var(--line);
  background: var(--surface);
}
header {
  display: flex;
  flex: none;
  align-items: center;
  gap: 8px;
  height: 34px;
  padding: 0 8px 0 14px;
  border-bottom: 1px solid var(--line);
}
h2 {
  flex: 1;
  overflow: hidden;
  font-size: 14px;
  text-overflow: ellipsis;
  white-space: nowrap;
}
header .el-button {
  margin: 0 -3px;
  padding: 5px;
  font-size: 15px;
}
.body {
  flex: 1;
  padding: 10px 14px 16px;
  scrollbar-width: thin;
}
.summary {
  margin: 0 0 10px;
  font-size: 13px;
}
.body :deep(details),
.body :deep(.part) {
  margin-top: 6px;
  padding: 8px 0 2px;
  border-top: 1px solid var(--line);
}
.body :deep(summary),
.body :deep(.part > h3) {
  margin-bottom: 4px;
  font-size: 13px;
  font-weight: 600;
}
.body :deep(summary) {
  cursor: pointer;
}
</style>
