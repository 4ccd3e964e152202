<script setup lang="ts">
import { FullScreen, MagicStick, RefreshLeft, RefreshRight, Setting, ZoomIn, ZoomOut } from "@element-plus/icons-vue";
import { computed, nextTick } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";

const KEYS = {
  choose: "← →",
  move: "Shift + ← →",
  edit: "Enter",
  add: "A",
  connect: "C",
  remove: "Delete",
  back: "Esc",
  undo: "Ctrl + Z",
  redo: "Ctrl + Shift + Z",
  save: "Ctrl + S",
};

const emit = defineEmits<{ fit: []; zoom: [factor: number]; settings: [] }>();
const { graph, isReadonly, canUndo, canRedo, undo, redo, apply } = useEditor();

const edits = computed(() => [
  { name: "undo", icon: RefreshLeft, isOff: !canUndo.value, act: undo },
  { name: "redo", icon: RefreshRight, isOff: !canRedo.value, act: redo },
]);
const views = [
  { name: "zoomOut", icon: ZoomOut, act: () => emit("zoom", 0.8) },
  { name: "zoomIn", icon: ZoomIn, act: () => emit("zoom", 1.25) },
  { name: "fit", icon: FullScreen, act: () => emit("fit") },
];

async function tidy() {
  apply({ ...graph.value, isTidy: true });
  await nextTick();
  emit("fit");
}
</script>

<template>
  <div class="tools" role="group" :aria-label="t('canvas.tools.label')">
    <template v-if="!isReadonly">
      <el-button
        v-for="tool in edits"
        :key="tool.name"
        text
        size="small"
        :icon="tool.icon"
        :disabled="tool.isOff"
        :title="t(`canvas.tools.${tool.name}`)"
        :aria-label="t(`canvas.tools.${tool.name}`)"
        @click="tool.act"
      />
      <el-button text size="small" :icon="MagicStick" @click="tidy">{{ t("canvas.tools.tidy") }}</el-button>
    </template>
    <el-button
      v-for="tool in views"
      :key="tool.name"
      text
      size="small"
      :icon="tool.icon"
      :title="t(`canvas.tools.${tool.name}`)"
      :aria-label="t(`canvas.tools.${tool.name}`)"
      @click="tool.act"
    />
    <span class="gap" />
    <el-popover trigger="click" width="340">
      <template #reference
        ><el-button text size="small">{{ t("canvas.keys.title") }}</el-button></template
      >
      <dl class="keys">
        <template v-for="(key, name) in KEYS" :key="name">
          <dt>
            <kbd>{{ key }}</kbd>
          </dt>
          <dd>{{ t(`canvas.keys.${name}`) }}</dd>
        </template>
      </dl>
    </el-popover>
    <el-button text size="small" :icon="Setting" @click="emit('settings')">{{ t("canvas.settings.title") }}</el-button>
  </div>
</template>

<style scoped>
.tools {
  display: flex;
  align-items: center;
  padding: 4px 6px;
  border-bottom: 1px solid var(--line);
  background: var(--surface);
}
.tools .el-button {
  margin: 0;
  padding: 5px 8px;
  font-size: 13px;
}
.tools :deep(.el-icon) {
  font-size: 15px;
}
.gap {
  flex: 1;
}
.keys {
  display: grid;
  grid-template-columns: auto 1fr;
  gap: 8px 12px;
  margin: 0;
}
.keys dd {
  margin: 0;
  word-break: normal;
}
kbd {
  padding: 1px 6px;
  border: 1px solid var(--line-strong);
  border-radius: 4px;
  font: inherit;
  font-size: 12px;
  white-space: nowrap;
}
</style>
