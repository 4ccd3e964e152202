<script setup lang="ts">
/** A diagnosis puts values and options between backticks. */
defineProps<{ text: string }>();
</script>

<template>
  <component :is="i % 2 ? 'code' : 'span'" v-for="(piece, i) in text.split(/`([^`]+)`/)" :key="i">{{
    piece
  }}</component>
</template>

<style scoped>
code {
  padding: 0 4px;
  border-radius: 4px;
  background: var(--surface);
  font-size: 12px;
}
</style>
