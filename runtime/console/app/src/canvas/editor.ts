// The job that is being edited: its graph, what is selected, and what the server last said of it.
import { ElMessage } from "element-plus";
import { computed, inject, provide, ref, shallowRef, type InjectionKey, type Ref } from "vue";
import { t } from "@/shared/i18n";
import type { Aim } from "./board/aim";
import { useFindings } from "./findings";
import { arrange } from "./model/arrange";
import { add, addNear, insert, remove, unusedId, type NewNode } from "./model/edits";
import { findNode, inReadingOrder, looseNodes, wireId, type Graph, type Outlet, type Point } from "./model/graph";
import * as history from "./model/history";
import { areEqual, asObject, parse, print, withMember, type Json } from "./model/json";
import { read } from "./model/read";
import { disconnect, isRefusal, type Outcome } from "./model/wiring";
import { write } from "./model/write";
import { isLocked, traitsOf } from "./resources";
import * as words from "./words";

export const graphOf = (text: string): Graph => read(asObject(parse(text)), traitsOf);

function losesLocked(before: Graph, after: Graph): boolean {
  const running = (graph: Graph) => graph.nodes.filter(isLocked).length - looseNodes(graph).filter(isLocked).length;
  return running(after) < running(before);
}

function createEditor(text: string, isReadonly: Readonly<Ref<boolean>>) {
  const states = shallowRef(history.begin(graphOf(text)));
  const graph = computed(() => states.value.present);
  const written = computed(() => write(graph.value));
  const saved = shallowRef(written.value.document);
  const selectedId = ref<string>();
  const selectedWire = ref<string>();
  const selected = computed(() => findNode(graph.value, selectedId.value));
  /** The route of the selected rule that the next node goes into, if it is not to follow the rule. */
  const outlet = ref<Outlet>("rows");
  const announcement = ref("");

  function select(id: string | undefined): void {
    outlet.value = "rows";
    selectedId.value = id;
    selectedWire.value = undefined;
  }

  /** Edits that follow each other with one subject are undone together. */
  function apply(outcome: Outcome, subject?: string): boolean {
    if (isReadonly.value) return false;
    if (!isRefusal(outcome) && losesLocked(graph.value, outcome)) outcome = "admin_only";
    if (isRefusal(outcome)) {
      ElMessage({
        type: "warning",
        message: t(`canvas.refusals.${outcome}`),
        plain: true,
        grouping: true,
        duration: 5000,
      });
      return false;
    }
    states.value = history.record(states.value, outcome.isTidy ? arrange(outcome) : outcome, subject);
    return true;
  }

  function adding(node: NewNode, edit: (fresh: NewNode & { id: string }) => Outcome): boolean {
    const id = unusedId(graph.value);
    if (!apply(edit({ ...node, id }))) return false;
    select(id);
    announcement.value = t("canvas.added", { title: words.title(node) });
    return true;
  }

  function drop(node: NewNode, at: Point, aim: Aim): boolean {
    return adding(node, (fresh) => {
      const placed = add(graph.value, { ...fresh, at });
      if (aim.wire) return insert(placed, fresh.id, aim.wire);
      if (aim.node) return addNear(graph.value, fresh, aim.node.id);
      return { ...placed, isTidy: graph.value.nodes.length === 0 };
    });
  }

  function removeSelection(): void {
    const node = selected.value;
    const wire = graph.value.wires.find((each) => wireId(each) === selectedWire.value);
    if (wire) apply({ ...disconnect(graph.value, wire), isTidy: false });
    if (!node) return;
    const order = inReadingOrder(graph.value);
    const neighbour = order[order.indexOf(node) - 1] ?? order[1];
    if (!apply(remove(graph.value, node.id))) return;
    select(neighbour?.id);
    announcement.value = t("canvas.removed", { title: words.title(node) });
  }

  /** Takes a stored version in place of the edit, which one undo brings back. */
  function load(stored: string): void {
    states.value = history.record(states.value, graphOf(stored));
    saved.value = written.value.document;
    select(undefined);
  }

  return {
    graph,
    written,
    saved,
    text: computed(() => print(written.value.document)),
    isUnsaved: computed(() => !areEqual(written.value.document, saved.value)),
    isReadonly,
    selected,
    selectedWire,
    outlet,
    announcement,
    dragged: shallowRef<NewNode>(),
    canUndo: computed(() => states.value.past.length > 0),
    canRedo: computed(() => states.value.future.length > 0),
    undo: () => void (states.value = history.undo(states.value)),
    redo: () => void (states.value = history.redo(states.value)),
    select,
    apply,
    drop,
    load,
    removeSelection,
    addNearSelected: (node: NewNode) =>
      adding(node, (fresh) => addNear(graph.value, fresh, selected.value?.id, outlet.value)),
    setJobKey: (key: string, value: Json | undefined) =>
      apply({ ...graph.value, job: withMember(graph.value.job, key, value) }, `job ${key}`),
    ...useFindings(graph, written),
  };
}

export type Editor = ReturnType<typeof createEditor>;
const KEY: InjectionKey<Editor> = Symbol("editor");

export function provideEditor(text: string, isReadonly: Readonly<Ref<boolean>>): Editor {
  const editor = createEditor(text, isReadonly);
  provide(KEY, editor);
  return editor;
}

export const useEditor = (): Editor => inject(KEY) as Editor;
