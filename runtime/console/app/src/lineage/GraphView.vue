<script setup lang="ts">
import { computed, onScopeDispose, ref, useTemplateRef, watch } from "vue";
import { pathThrough, type Graph, type GraphEdge, type GraphNode } from "./graph";

/** For the eye and the mouse. The list beside it offers the same to the keyboard and to screen readers. */
const props = defineProps<{ graph: Graph; label: string }>();
const chosen = defineModel<string>();

const HEIGHT = 38;
const ROW = 46;
const GAP = 32;
const EDGE = 16;
const NARROWEST = 112;
const WIDEST = 220;

const frame = useTemplateRef("frame");
const room = ref(0);
const observer = new ResizeObserver(([entry]) => (room.value = entry.contentRect.width - 2 * EDGE));
watch(frame, (element) => element && observer.observe(element));
onScopeDispose(() => observer.disconnect());

const count = (key: "column" | "row") => Math.max(0, ...props.graph.nodes.map((node) => node[key])) + 1;
const columns = computed(() => count("column"));
const width = computed(() => Math.min(WIDEST, Math.max(NARROWEST, (room.value + GAP) / columns.value - GAP)));
const pitch = computed(() => Math.max(width.value + GAP, (room.value - width.value) / Math.max(1, columns.value - 1)));
const size = computed(() => ({
  width: `${Math.floor((columns.value - 1) * pitch.value + width.value + 2 * EDGE)}px`,
  height: `${(count("row") - 1) * ROW + HEIGHT + 2 * EDGE}px`,
}));

const byId = computed(() => new Map(props.graph.nodes.map((node) => [node.id, node])));
const left = (node: GraphNode) => EDGE + node.column * pitch.value;
const top = (node: GraphNode) => EDGE + node.row * ROW;

/** It keeps to its own lane, and turns only in the gap before its end, so that it crosses no node in the end's lane. */
function curve(edge: GraphEdge): string {
  const [from, to] = [byId.value.get(edge.from), byId.value.get(edge.to)];
  if (!from || !to) return "";
  const [x1, y1, x2, y2] = [left(from) + width.value, top(from) + HEIGHT / 2, left(to), top(to) + HEIGHT / 2];
  const head = "m-6,-4l6,4l-6,4";
  if (x2 < x1) return `M${x1},${y1}h8V${y1 + ROW / 2}H${x2 - 12}V${y2}H${x2}${head}`;
  const gap = pitch.value - width.value;
  const turn = to.row > from.row ? x1 : x2 - gap;
  const middle = turn + gap / 2;
  return `M${x1},${y1}H${turn}C${middle},${y1} ${middle},${y2} ${turn + gap - 6},${y2}H${x2}${head}`;
}

const lit = computed(() => (chosen.value ? pathThrough(chosen.value, props.graph.edges) : undefined));
const stateOf = (...ids: string[]) => lit.value && (ids.every((id) => lit.value?.has(id)) ? "lit" : "dim");
const isLit = ({ from, to }: GraphEdge) => stateOf(from, to) === "lit";
const edges = computed(() => [...props.graph.edges].sort((a, b) => Number(isLit(a)) - Number(isLit(b))));

watch(chosen, () => frame.value?.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" }), {
  flush: "post",
});
</script>

<template>
  <div ref="frame" class="scroll" role="img" tabindex="0" :aria-label="label">
    <div class="graph" :style="size" @click.self="chosen = undefined">
      <svg>
        <path
          v-for="edge in edges"
          :key="`${edge.from}>${edge.to}`"
          :class="stateOf(edge.from, edge.to)"
          :d="curve(edge)"
        />
      </svg>
      <div
        v-for="node in graph.nodes"
        :key="node.id"
        class="node"
        :class="[node.kind, stateOf(node.id), { chosen: node.id === chosen }]"
        :style="{ left: `${left(node)}px`, top: `${top(node)}px`, width: `${width}px`, height: `${HEIGHT}px` }"
        :title="[node.label, node.detail].filter(Boolean).join('\n')"
        @click="chosen = node.id === chosen ? undefined : node.id"
      >
        <span>{{ node.label }}</span>
        <small v-if="node.detail" class="muted">{{ node.detail }}</small>
      </div>
    </div>
  </div>
</template>

<style scoped>
.graph {
  position: relative;
}
svg {
  position: absolute;
  width: 100%;
  height: 100%;
  pointer-events: none;
}
path {
  fill: none;
  stroke: var(--line-strong);
  stroke-width: 1.5;
}
path.lit {
  stroke: var(--accent);
  stroke-width: 2;
}
path.dim {
  stroke: var(--line);
}
.node {
  position: absolute;
  display: flex;
  flex-direction: column;
  justify-content: center;
  padding: 0 10px;
  border: 1px solid var(--line-strong);
  border-radius: 6px;
  font-size: 13px;
  line-height: 1.25;
  background: var(--surface);
  cursor: pointer;
  scroll-margin: 16px;
}
.node > * {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.node small {
  font-size: 11px;
}
.work {
  border-radius: 19px;
  text-align: center;
  background: var(--sunken);
}
.node.lit {
  border-color: var(--accent);
  background: var(--accent-soft);
}
.node.dim {
  border-color: var(--line);
  color: var(--muted);
}
.chosen {
  box-shadow: 0 0 0 1.5px var(--accent);
}
</style>
