<script setup lang="ts">
import { computed } from "vue";
import { OF_KINDS, OF_RULES } from "./icons";
import type { NewNode } from "./model/edits";
import { asObject, asText } from "./model/json";

const props = defineProps<{ node: NewNode }>();
const icon = computed(
  () =>
    (props.node.kind === "rule" && OF_RULES.get(asText(asObject(props.node.value).name))) || OF_KINDS[props.node.kind],
);
</script>

<template>
  <el-icon class="icon" :class="node.kind" aria-hidden="true"><component :is="icon" /></el-icon>
</template>

<style scoped>
.icon {
  flex: none;
  width: 20px;
  height: 20px;
  border-radius: 6px;
  font-size: 13px;
}
.source {
  background: var(--accent-soft);
  color: var(--accent);
}
.rule {
  background: var(--busy-soft);
  color: var(--busy);
}
.check {
  background: var(--warn-soft);
  color: var(--warn);
}
.target {
  background: var(--good-soft);
  color: var(--good);
}
.dirty {
  background: var(--bad-soft);
  color: var(--bad);
}
</style>
