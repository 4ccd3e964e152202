<script setup lang="ts">
import { computed } from "vue";
import { ownParams, type Params } from "./launch";

const props = defineProps<{ params: Params }>();
const shown = computed(() => ownParams(props.params));
</script>

<template>
  <span v-if="shown.length" class="params">
    <code v-for="[name, value] in shown" :key="name"
      ><span class="muted">{{ name }}=</span>{{ value }}</code
    >
  </span>
  <span v-else class="muted">–</span>
</template>

<style scoped>
.params {
  display: inline-flex;
  flex-wrap: wrap;
  gap: 0 10px;
}
code {
  max-width: 32em;
  overflow: hidden;
  font-size: 12px;
  text-overflow: ellipsis;
  white-space: nowrap;
}
</style>
