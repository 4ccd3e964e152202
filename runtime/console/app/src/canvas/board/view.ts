// What part of the graph is in view.
import type { VueFlowStore } from "@vue-flow/core";
import { computed, onBeforeUnmount, onMounted, watch, type Ref } from "vue";
import type { Editor } from "../editor";
import { NODE_HEIGHT, NODE_WIDTH, ROUTE_HEIGHT } from "../model/arrange";
import { routesOf } from "../model/graph";

const MARGIN = 28;
export const LEAST_ZOOM = 0.2;
const LEAST_LEGIBLE_ZOOM = 0.78;

export function useView(flow: VueFlowStore, board: Ref<HTMLElement | undefined>, { graph, selected }: Editor) {
  /** The user has panned or zoomed, so the view is theirs. */
  let isSteered = false;
  flow.onMove(({ event }) => (isSteered ||= Boolean(event.sourceEvent)));

  function zoomBy(factor: number) {
    isSteered = true;
    void flow.zoomTo(flow.getViewport().zoom * factor);
  }

  function fit(least: number) {
    isSteered = false;
    const all = graph.value.nodes;
    if (!board.value || all.length === 0) return;
    const [left, top] = [Math.min(...all.map(({ at }) => at.x)), Math.min(...all.map(({ at }) => at.y))];
    const width = Math.max(...all.map(({ at }) => at.x)) + NODE_WIDTH - left;
    const height = Math.max(...all.map((node) => node.at.y + ROUTE_HEIGHT * routesOf(node).length)) + NODE_HEIGHT - top;
    const { clientWidth, clientHeight } = board.value;
    const zoom = Math.max(least, Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - MARGIN) / height));
    const x = Math.max(MARGIN, (clientWidth - width * zoom) / 2) - left * zoom;
    const y = Math.max(MARGIN / 2, (clientHeight - height * zoom) / 2) - top * zoom;
    void flow.setViewport({ x, y, zoom });
  }

  function revealSelected() {
    if (!selected.value || !board.value?.clientWidth) return;
    const { x, y, zoom } = flow.getViewport();
    const { at } = selected.value;
    const within = (start: number, size: number, room: number) => Math.max(-start, Math.min(0, room - start - size));
    const byX = within(at.x * zoom + x - 8, NODE_WIDTH * zoom + 16, board.value.clientWidth);
    const byY = within(at.y * zoom + y - 8, NODE_HEIGHT * zoom + 16, board.value.clientHeight);
    if (byX || byY) void flow.setViewport({ x: x + byX, y: y + byY, zoom });
  }

  function follow() {
    if (!isSteered) fit(LEAST_LEGIBLE_ZOOM);
    revealSelected();
  }

  const shape = computed(() => graph.value.isTidy && JSON.stringify(graph.value.nodes.map((node) => node.at)));
  watch(shape, (tidy) => tidy && follow(), { flush: "post" });
  watch(() => selected.value?.id, revealSelected, { flush: "post" });
  flow.onInit(follow);

  const resizing = new ResizeObserver(follow);
  onMounted(() => board.value && resizing.observe(board.value));
  onBeforeUnmount(() => resizing.disconnect());
  return { zoomBy, showAll: () => fit(LEAST_ZOOM) };
}
