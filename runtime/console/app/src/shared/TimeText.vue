<script setup lang="ts">
import { computed } from "vue";
import { timeParts } from "./format";

const props = defineProps<{ value?: string | null; zone?: string }>();
const parts = computed(() => (props.value ? timeParts(props.value, props.zone) : undefined));
</script>

<template>
  <time v-if="value && parts" class="time" :datetime="value" :title="value">
    {{ parts.date }} {{ parts.time }} <small class="muted">{{ parts.offset }}</small>
  </time>
  <span v-else class="muted">–</span>
</template>

<style scoped>
.time {
  white-space: nowrap;
  font-variant-numeric: tabular-nums;
}
</style>
