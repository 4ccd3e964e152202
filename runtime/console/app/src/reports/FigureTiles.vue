<script setup lang="ts">
defineProps<{ tiles: { label: string; figure: string; note?: string; isBad?: boolean }[] }>();
</script>

<template>
  <dl class="tiles">
    <div v-for="tile in tiles" :key="tile.label" class="card">
      <dt class="muted">{{ tile.label }}</dt>
      <dd class="figure" :class="{ bad: tile.isBad }">{{ tile.figure }}</dd>
      <dd v-if="tile.note" class="hint">{{ tile.note }}</dd>
    </div>
  </dl>
</template>

<style scoped>
.tiles {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(160px, 1fr));
  gap: 16px;
  margin: 0;
}
.card {
  padding: 12px 20px;
}
dd {
  margin: 0;
}
.figure {
  font-size: 24px;
  font-weight: 600;
  font-variant-numeric: tabular-nums;
}
.bad {
  color: var(--bad);
}
</style>
