<script setup lang="ts">
import { Close } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import { findNode, isRoute, routeName, routeOutlet, routesOf, stepNames, wireId, wiresAt } from "../model/graph";
import type { Node, Outlet, Wire } from "../model/graph";
import { connect, disconnect, isRefusal, judge, type Outcome } from "../model/wiring";
import * as words from "../words";

const props = defineProps<{ node: Node }>();
const { graph, isReadonly, apply } = useEditor();

function describe(wire: Wire): string {
  const isOutgoing = wire.to !== props.node.id;
  const other = findNode(graph.value, isOutgoing ? wire.to : wire.from) as Node;
  const step = wire.inlet === "after" ? stepNames(graph.value).get(other.id) : undefined;
  const values = { node: step ?? words.inOneLine(other), route: routeName(wire.outlet) };
  const meaning = wire.inlet !== "rows" ? wire.inlet : isRoute(wire.outlet) ? "route" : wire.outlet;
  return t(`canvas.wires.${isOutgoing ? "out" : "in"}.${meaning}`, values);
}

/** Every wire that may be made from or to this node. */
const possible = computed(() => {
  const outlets = (node: Node): Outlet[] => ["rows", ...routesOf(node).map(routeOutlet)];
  const between = (from: Node, to: Node): Wire[] => [
    ...outlets(from).map((outlet): Wire => ({ from: from.id, outlet, to: to.id, inlet: "rows" })),
    { from: from.id, outlet: "rows", to: to.id, inlet: "with" },
  ];
  const { nodes } = graph.value;
  const wanted = [
    ...nodes.flatMap((other) => between(props.node, other)),
    ...nodes.flatMap((other) => between(other, props.node)),
  ];
  const legal = wanted.map((wire) => judge(graph.value, wire)).filter((wire): wire is Wire => !isRefusal(wire));
  return new Map(legal.map((wire) => [wireId(wire), wire]));
});

// The control that was used may be gone afterwards.
const list = ref<HTMLElement>();
function change(outcome: Outcome): void {
  if (apply(outcome)) list.value?.focus();
}

function choose(id: string): void {
  const wire = possible.value.get(id);
  if (wire) change(connect(graph.value, wire));
}
</script>

<template>
  <div ref="list" class="part" tabindex="-1">
    <h3 v-if="possible.size > 0 || wiresAt(graph, node.id).length > 0">{{ t("canvas.wires.title") }}</h3>
    <el-select
      v-if="!isReadonly && possible.size > 0"
      :model-value="undefined"
      filterable
      default-first-option
      :placeholder="t('canvas.wires.connect')"
      :aria-label="t('canvas.wires.connect')"
      @update:model-value="choose"
    >
      <el-option v-for="[id, wire] in possible" :key="id" :value="id" :label="describe(wire)" />
    </el-select>
    <ul>
      <li v-for="wire in wiresAt(graph, node.id)" :key="wireId(wire)">
        <span :title="describe(wire)">{{ describe(wire) }}</span>
        <el-button
          v-if="!isReadonly"
          link
          :icon="Close"
          :aria-label="t('canvas.wires.cut', { wire: describe(wire) })"
          @click="change({ ...disconnect(graph, wire), isTidy: false })"
        />
      </li>
    </ul>
  </div>
</template>

<style scoped>
ul {
  margin: 4px 0 0;
  padding: 0;
  list-style: none;
}
li {
  display: flex;
  align-items: center;
  color: var(--muted);
  font-size: 13px;
}
li span {
  flex: 1;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
</style>
