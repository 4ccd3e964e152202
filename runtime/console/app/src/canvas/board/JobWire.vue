<script setup lang="ts">
import { Close } from "@element-plus/icons-vue";
import { BaseEdge, EdgeLabelRenderer, getSmoothStepPath, type Position } from "@vue-flow/core";
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import { NODE_HEIGHT, ROUTE_HEIGHT, ROW } from "../model/arrange";
import { findNode, isRoute, routeName, routesOf, wireId, type Wire } from "../model/graph";
import { disconnect } from "../model/wiring";

defineOptions({ inheritAttrs: false });
const props = defineProps<{
  data: Wire;
  sourceX: number;
  sourceY: number;
  sourcePosition: Position;
  targetX: number;
  targetY: number;
  targetPosition: Position;
  markerEnd: string;
  isAimedAt: boolean;
}>();
const { graph, selectedWire, isReadonly, apply } = useEditor();

const isSelected = computed(() => selectedWire.value === wireId(props.data));
const meaning = computed(() => {
  if (props.data.outlet === "dirty") return "dirty";
  return props.data.inlet === "rows" ? undefined : props.data.inlet;
});

/** Wires to routes run down side by side, and one that returns to the left runs between two lines of nodes. */
const bend = computed(() => {
  const { data, sourceX, sourceY, targetX, targetY } = props;
  const from = findNode(graph.value, data.from);
  if (from && isRoute(data.outlet) && targetX > sourceX) {
    return { offset: 2, centerX: sourceX + Math.max(4, 22 - 6 * routesOf(from).indexOf(routeName(data.outlet))) };
  }
  const returns = targetX < sourceX && targetY > sourceY + NODE_HEIGHT && data.inlet !== "with";
  if (!returns) return { offset: 8 };
  const line = graph.value.nodes.filter((node) => node.at.y === from?.at.y);
  const routes = Math.max(0, ...line.map((node) => routesOf(node).length));
  return { offset: 14, centerY: sourceY + ROW / 2 + ROUTE_HEIGHT * routes };
});
const path = computed(() => getSmoothStepPath({ ...props, ...bend.value, borderRadius: 10 }));
const labelPlace = computed(() => ({
  transform: `translate(-50%, -50%) translate(${path.value[1]}px, ${path.value[2]}px)`,
}));
</script>

<template>
  <g class="wire" :class="[meaning, { lit: isSelected || isAimedAt }]">
    <BaseEdge :path="path[0]" :marker-end="markerEnd" />
  </g>
  <EdgeLabelRenderer>
    <div v-if="isSelected && !isReadonly" class="label nodrag nopan" :style="labelPlace">
      <el-button
        :icon="Close"
        circle
        size="small"
        :aria-label="t('canvas.wires.remove')"
        @click="apply(disconnect(graph, data))"
      />
    </div>
    <div v-else-if="meaning === 'after'" class="label text" :style="labelPlace">{{ t("canvas.wires.then") }}</div>
  </EdgeLabelRenderer>
</template>

<style scoped>
.wire :deep(.vue-flow__edge-path) {
  stroke: var(--muted);
  stroke-width: 1.75;
}
.wire.dirty :deep(.vue-flow__edge-path),
.wire.after :deep(.vue-flow__edge-path) {
  stroke-dasharray: 5 4;
}
.wire.lit :deep(.vue-flow__edge-path) {
  stroke: var(--accent);
  stroke-width: 4;
}
.label {
  position: absolute;
  pointer-events: all;
  z-index: 5;
}
.text {
  padding: 0 8px;
  border: 1px solid var(--line-strong);
  border-radius: 10px;
  background: var(--surface);
  font-size: 12px;
  pointer-events: none;
}
</style>
