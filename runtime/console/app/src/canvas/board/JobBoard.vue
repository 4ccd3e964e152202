<script setup lang="ts">
import { Background } from "@vue-flow/background";
import { MarkerType, useVueFlow, VueFlow } from "@vue-flow/core";
import type { Edge, Node as FlowNode, NodeDragEvent, OnConnectStartParams } from "@vue-flow/core";
import "@vue-flow/core/dist/style.css";
import { computed, nextTick, ref, shallowRef } from "vue";
import { t } from "@/shared/i18n";
import { token } from "@/shared/theme";
import { useEditor } from "../editor";
import { NODE_HEIGHT, NODE_WIDTH } from "../model/arrange";
import { insert, place } from "../model/edits";
import {
  chainAfter,
  findNode,
  inReadingOrder,
  wireId,
  type Inlet,
  type Outlet,
  type Point,
  type Wire,
} from "../model/graph";
import { connect } from "../model/wiring";
import * as words from "../words";
import { aimAt, type Aim } from "./aim";
import BoardTools from "./BoardTools.vue";
import JobNode from "./JobNode.vue";
import JobWire from "./JobWire.vue";
import { press, type Destination } from "./keys";
import { LEAST_ZOOM, useView } from "./view";

const emit = defineEmits<{ go: [destination: Destination] }>();
const editor = useEditor();
const { graph, selected, selectedWire, isReadonly, dragged, apply } = editor;
const flow = useVueFlow();
const board = ref<HTMLElement>();
const { showAll, zoomBy } = useView(flow, board, editor);
const aim = shallowRef<Aim>({});

const nodes = computed(() =>
  graph.value.nodes.map((node): FlowNode => ({ id: node.id, type: "job", position: { ...node.at }, data: { node } })),
);
const tabStop = computed(() => (selected.value ?? inReadingOrder(graph.value)[0])?.id);

function titleOf(id: string): string {
  const node = findNode(graph.value, id);
  return node ? words.title(node) : "";
}

/** A wire to a later step is kept on the source of the earlier, and drawn from its end. */
function edgeOf(wire: Wire): Edge {
  const isAfter = wire.inlet === "after";
  return {
    id: wireId(wire),
    type: "job",
    source: isAfter ? (chainAfter(graph.value, wire.from).at(-1)?.id ?? wire.from) : wire.from,
    sourceHandle: isAfter ? "rows" : wire.inlet === "with" ? "side" : wire.outlet,
    target: wire.to,
    targetHandle: isAfter ? "rows" : wire.inlet,
    markerEnd: { type: MarkerType.ArrowClosed, color: token("--muted"), width: 14, height: 14 },
    ariaLabel: t("canvas.wires.one", { from: titleOf(wire.from), to: titleOf(wire.to) }),
    data: wire,
  };
}
const edges = computed(() => graph.value.wires.map(edgeOf));

function pointOf(event: MouseEvent | TouchEvent): Point {
  const { clientX, clientY } =
    "changedTouches" in event ? (event.changedTouches[0] ?? { clientX: 0, clientY: 0 }) : event;
  return flow.screenToFlowCoordinate({ x: clientX, y: clientY });
}

function takeAim(event: MouseEvent | TouchEvent, moving?: string): Aim {
  return (aim.value = board.value ? aimAt(board.value, graph.value, pointOf(event), moving) : {});
}

function onDragOver(event: DragEvent) {
  if (!dragged.value) return;
  event.preventDefault();
  takeAim(event);
}

function onDrop(event: DragEvent) {
  if (!dragged.value) return;
  event.preventDefault();
  const { x, y } = pointOf(event);
  editor.drop(dragged.value, { x: x - NODE_WIDTH / 2, y: y - NODE_HEIGHT / 2 }, takeAim(event));
  aim.value = {};
}

function onNodeDrag({ event, node }: NodeDragEvent) {
  aim.value = { wire: takeAim(event, node.id).wire };
}

function onNodeDragStop({ node }: NodeDragEvent) {
  const { wire } = aim.value;
  const placed = { ...place(graph.value, node.id, node.position), isTidy: Boolean(wire) && graph.value.isTidy };
  aim.value = {};
  editor.select(node.id);
  if (!apply(wire ? insert(placed, node.id, wire) : placed)) flow.setNodes(nodes.value);
}

let wiring: OnConnectStartParams | undefined;
flow.onConnectStart((start) => (wiring = start));
flow.onConnect(({ source, sourceHandle, target, targetHandle }) => {
  wiring = undefined;
  apply(
    connect(graph.value, { from: source, outlet: sourceHandle as Outlet, to: target, inlet: targetHandle as Inlet }),
  );
});
// A wire may also be let go anywhere on a node.
flow.onConnectEnd((event) => {
  const [own, other] = [wiring?.nodeId, event && takeAim(event, wiring?.nodeId).node?.id];
  aim.value = {};
  if (!wiring || !own || !other) return;
  const wire: Wire =
    wiring.handleType === "source"
      ? { from: own, outlet: wiring.handleId as Outlet, to: other, inlet: "rows" }
      : { from: other, outlet: "rows", to: own, inlet: wiring.handleId as Inlet };
  apply(connect(graph.value, wire));
});

function focusSelected() {
  const node = board.value?.querySelector<HTMLElement>(`[data-node="${selected.value?.id}"]`);
  (node ?? board.value)?.focus({ preventScroll: true });
}

/** At once, or the next key of a quick typist would go to the box that they are leaving. */
async function focus() {
  focusSelected();
  await nextTick();
  // A new node is hidden, and so cannot be focused, until it has been measured.
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  if (document.activeElement === document.body || board.value?.contains(document.activeElement)) focusSelected();
}

function onKey(event: KeyboardEvent) {
  if (event.target instanceof HTMLButtonElement) return;
  let hasLeft = false;
  const leave = (destination: Destination) => {
    hasLeft = true;
    emit("go", destination);
  };
  if (!press(editor, event, leave)) return;
  event.preventDefault();
  if (!hasLeft) focusSelected();
}

function selectWire(id: string) {
  editor.select(undefined);
  selectedWire.value = id;
  board.value?.focus({ preventScroll: true });
}

defineExpose({ focus });
</script>

<template>
  <div class="frame">
    <BoardTools @fit="showAll" @zoom="zoomBy" @settings="(editor.select(undefined), emit('go', 'form'))" />
    <div
      ref="board"
      class="board"
      role="application"
      tabindex="-1"
      :aria-label="t('canvas.board')"
      aria-describedby="canvas-keys"
      @keydown="onKey"
      @dragover="onDragOver"
      @dragleave="aim = {}"
      @drop="onDrop"
    >
      <VueFlow
        :nodes="nodes"
        :edges="edges"
        :nodes-draggable="!isReadonly"
        :nodes-connectable="!isReadonly"
        :nodes-focusable="false"
        :edges-focusable="false"
        :elements-selectable="false"
        :connect-on-click="false"
        :delete-key-code="null"
        :selection-key-code="null"
        :pan-activation-key-code="null"
        :node-drag-threshold="4"
        :zoom-on-double-click="false"
        :min-zoom="LEAST_ZOOM"
        :max-zoom="1.6"
        disable-keyboard-a11y
        @node-drag="onNodeDrag"
        @node-drag-stop="onNodeDragStop"
        @node-click="editor.select($event.node.id)"
        @edge-click="selectWire($event.edge.id)"
        @pane-click="editor.select(undefined)"
      >
        <Background :gap="18" color="var(--line-strong)" />
        <template #node-job="{ id, data }">
          <JobNode
            :node="data.node"
            :is-tab-stop="id === tabStop"
            :is-aimed-at="aim.node?.id === id"
            @focus="editor.select(id)"
          />
        </template>
        <template #edge-job="edge">
          <JobWire v-bind="edge" :is-aimed-at="aim.wire !== undefined && wireId(aim.wire) === edge.id" />
        </template>
      </VueFlow>
      <div v-if="graph.nodes.length === 0" class="empty">
        <strong>{{ t("canvas.empty.title") }}</strong>
        <span v-if="!isReadonly">{{ t("canvas.empty.hint") }}</span>
      </div>
      <span id="canvas-keys" hidden>{{ t("canvas.keys.summary") }}</span>
    </div>
  </div>
</template>

<style scoped>
.frame {
  display: flex;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
  background: var(--page);
}
.board {
  position: relative;
  flex: 1;
  min-height: 0;
  overflow: clip;
  outline: none;
}
.empty {
  position: absolute;
  inset: 0;
  display: grid;
  place-content: center;
  gap: 6px;
  padding: 0 15%;
  color: var(--muted);
  text-align: center;
  pointer-events: none;
}
.empty strong {
  font-size: 16px;
}
</style>
