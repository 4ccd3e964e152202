<script setup lang="ts">
defineProps<{ name: string; description: string; to?: string }>();
</script>

<template>
  <RouterLink v-if="to" :to="to" class="name">{{ name }}</RouterLink>
  <span v-else class="name">{{ name }}</span>
  <p v-if="description" class="hint">{{ description }}</p>
</template>

<style scoped>
.name {
  font-weight: 600;
}
.hint {
  margin: 0;
}
</style>
