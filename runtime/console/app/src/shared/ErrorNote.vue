<script setup lang="ts">
import { errorText } from "./errors";

defineProps<{ error: unknown }>();
</script>

<template>
  <div v-if="error" class="error-note" role="alert">
    <span>{{ errorText(error) }}</span>
    <slot />
  </div>
</template>

<style scoped>
.error-note {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  margin-bottom: 12px;
  padding: 9px 12px;
  border-radius: var(--radius);
  color: var(--bad);
  background: var(--bad-soft);
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
</style>
