<script setup lang="ts">
import { computed, ref } from "vue";
import CodeEditor from "@/shared/CodeEditor.vue";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";
import JobBoard from "./board/JobBoard.vue";
import type { Destination } from "./board/keys";
import { useEditor } from "./editor";
import SidePanel from "./inspector/SidePanel.vue";
import { asObject, asText } from "./model/json";
import NodePalette from "./NodePalette.vue";

defineProps<{ params: string[] }>();
const { graph, selected, isReadonly, announcement, setJobKey } = useEditor();
const palette = ref<InstanceType<typeof NodePalette>>();
const board = ref<InstanceType<typeof JobBoard>>();
const panel = ref<InstanceType<typeof SidePanel>>();
const isScript = computed(() => "script" in graph.value.job);

function go(destination: Destination): void {
  if (destination === "palette") palette.value?.focus();
  else void panel.value?.focus(destination);
}
</script>

<template>
  <div class="editor" :class="{ bare: isScript || isReadonly }">
    <div v-if="isScript" class="script">
      <p class="hint">{{ t(can("admin") ? "canvas.script.own" : "canvas.script.others") }}</p>
      <CodeEditor
        :model-value="asText(graph.job.script)"
        :label="t('canvas.script.label')"
        :is-readonly="isReadonly || !can('admin')"
        @update:model-value="setJobKey('script', $event)"
      />
    </div>
    <template v-else>
      <NodePalette v-if="!isReadonly" ref="palette" @added="board?.focus()" @keydown.esc="board?.focus()" />
      <JobBoard ref="board" @go="go" />
    </template>
    <SidePanel
      ref="panel"
      class="side"
      :class="{ wide: selected && asObject(selected.value).name === 'lua' }"
      :params="params"
      @leave="board?.focus()"
      @add="go('palette')"
    >
      <slot name="settings" />
    </SidePanel>
    <div v-if="$slots.below" class="below"><slot name="below" /></div>
    <div class="unseen" role="status">{{ announcement }}</div>
  </div>
</template>

<style scoped>
.editor {
  position: relative;
  display: grid;
  grid-template: minmax(0, 1fr) auto / 176px minmax(0, 1fr) auto;
  height: 100%;
}
.editor.bare {
  grid-template-columns: minmax(0, 1fr) auto;
}
.side {
  grid-area: 1 / -2 / 3 / -1;
  width: 296px;
}
.side.wide {
  width: 420px;
}
.below {
  grid-area: 2 / 1 / 3 / -2;
  min-width: 0;
}
.script {
  display: grid;
  grid-template-rows: auto minmax(0, 1fr);
  gap: 6px;
  padding: 6px 14px 12px;
}
</style>
