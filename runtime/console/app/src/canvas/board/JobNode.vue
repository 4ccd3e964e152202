<script setup lang="ts">
import { CircleCloseFilled, WarningFilled } from "@element-plus/icons-vue";
import { Handle, Position } from "@vue-flow/core";
import { computed } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import KindIcon from "../KindIcon.vue";
import { NODE_HEIGHT, NODE_WIDTH, ROUTE_HEIGHT } from "../model/arrange";
import { hasSteps, isSide, routeOutlet, routesOf, stepNames, type Node } from "../model/graph";
import * as words from "../words";

const props = defineProps<{ node: Node; isTabStop: boolean; isAimedAt: boolean }>();
const { graph, written, selected, notesOn, countsOf } = useEditor();

const notes = computed(() => notesOn(props.node));
const gravest = computed(
  () => notes.value.find((note) => note.level === "error") ?? notes.value.find((note) => note.level === "warning"),
);
const isLoose = computed(() => !written.value.paths.has(props.node.id));
const isSecond = computed(() => isSide(graph.value, props.node.id));
const step = computed(() => (hasSteps(graph.value) ? stepNames(graph.value).get(props.node.id) : undefined));
const title = computed(() => (isSecond.value ? t("canvas.kinds.side") : words.title(props.node)));
const counts = computed(() => countsOf(props.node.id));
const middle = { top: `${NODE_HEIGHT / 2}px` };
</script>

<template>
  <div
    class="node"
    :class="[gravest?.level, { loose: isLoose, selected: selected?.id === node.id, aimed: isAimedAt }]"
    :style="{ width: `${NODE_WIDTH}px` }"
    role="button"
    :tabindex="isTabStop ? 0 : -1"
    :aria-pressed="selected?.id === node.id"
    :data-node="node.id"
  >
    <div class="face" :style="{ height: `${NODE_HEIGHT - 2}px` }">
      <div class="heading">
        <KindIcon :node="node" /><strong>{{ title }}</strong
        ><span v-if="step" class="step" :title="step">{{ step }}</span>
      </div>
      <div class="line gist" :title="words.gist(node)">{{ words.gist(node) }}</div>
      <div v-if="gravest" class="line trouble" :title="gravest.text">
        <el-icon><CircleCloseFilled v-if="gravest.level === 'error'" /><WarningFilled v-else /></el-icon>
        {{ gravest.brief ?? gravest.text }}
      </div>
      <div v-else class="line counts">
        <span v-for="count in counts" :key="count.text" :class="count.tone">{{ count.text }}</span>
      </div>
    </div>
    <div v-for="name in routesOf(node)" :key="name" class="route" :style="{ height: `${ROUTE_HEIGHT}px` }">
      <div class="line">{{ name }}</div>
      <Handle :id="routeOutlet(name)" type="source" :position="Position.Right" />
    </div>
    <Handle v-if="node.kind === 'dirty'" id="rows" type="target" :position="Position.Bottom" />
    <template v-else>
      <Handle
        id="rows"
        type="target"
        :position="Position.Left"
        :style="middle"
        :class="{ faint: node.kind === 'source' }"
      />
      <Handle
        id="rows"
        type="source"
        :position="Position.Right"
        :style="middle"
        :class="{ faint: node.kind === 'target' || isSecond }"
      />
    </template>
    <template v-if="node.kind === 'source'">
      <Handle id="dirty" type="source" :position="Position.Top" class="faint" :title="t('canvas.kinds.dirty')" />
      <Handle id="side" type="source" :position="Position.Bottom" :class="{ idle: !isSecond }" :connectable="false" />
    </template>
    <Handle v-if="node.takesSide" id="with" type="target" :position="Position.Top" :title="t('canvas.kinds.side')" />
  </div>
</template>

<style scoped>
.node {
  position: relative;
  box-sizing: border-box;
  border: 1px solid var(--line-strong);
  border-radius: 10px;
  background: var(--surface);
  box-shadow: var(--shadow);
  font-size: 12px;
  line-height: 17px;
  cursor: pointer;
}
.node.loose {
  border-style: dashed;
  box-shadow: none;
}
.node.warning {
  border-color: var(--warn);
}
.node.error {
  border-color: var(--bad);
}
.node.selected,
.node.aimed {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
.node:focus-visible {
  outline: 3px solid var(--accent);
  outline-offset: 2px;
}
.face {
  box-sizing: border-box;
  padding: 7px 10px 0;
}
.heading {
  display: flex;
  align-items: center;
  gap: 6px;
  margin-bottom: 2px;
  font-size: 14px;
}
.heading strong,
.line,
.step {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.heading strong {
  font-weight: 600;
  line-height: 20px;
}
.line {
  min-height: 17px;
}
.gist,
.counts {
  color: var(--muted);
}
.counts span + span {
  margin-left: 8px;
}
.counts .bad,
.error .trouble {
  color: var(--bad);
}
.counts .good {
  color: var(--good);
}
.counts .changed {
  color: var(--busy);
}
.warning .trouble {
  color: var(--warn);
}
.trouble .el-icon {
  vertical-align: -2px;
}
.step {
  flex: 1 1 0;
  max-width: max-content;
  padding: 0 6px;
  border-radius: 8px;
  background: var(--text);
  color: var(--surface);
  font-size: 11px;
  line-height: 16px;
}
.route {
  position: relative;
  box-sizing: border-box;
  padding: 2px 12px;
  border-top: 1px solid var(--line);
  text-align: right;
}
.vue-flow__handle {
  width: 8px;
  height: 8px;
  border: 1.5px solid var(--muted);
  border-radius: 50%;
  background: var(--surface);
}
.vue-flow__handle::after {
  content: "";
  position: absolute;
  inset: -8px;
}
.vue-flow__handle:hover {
  border-color: var(--accent);
  background: var(--accent);
}
.node:not(:hover, .selected) .faint,
.idle {
  opacity: 0;
}
</style>
