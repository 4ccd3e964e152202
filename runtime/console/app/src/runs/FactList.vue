<script setup lang="ts">
/** A fact with no text is left out. */
defineProps<{ facts: { label: string; text?: string; to?: string }[]; mono?: boolean }>();
</script>

<template>
  <dl v-if="facts.some((fact) => fact.text !== undefined)" class="facts">
    <div v-for="fact in facts.filter((each) => each.text !== undefined)" :key="fact.label">
      <dt class="muted">{{ fact.label }}</dt>
      <dd :class="{ mono }">
        <RouterLink v-if="fact.to" :to="fact.to">{{ fact.text }}</RouterLink>
        <template v-else>{{ fact.text }}</template>
      </dd>
    </div>
  </dl>
</template>

<style scoped>
.facts {
  display: flex;
  flex-wrap: wrap;
  gap: 8px 36px;
  margin: 0;
}
dt {
  font-size: 12px;
}
dd {
  margin: 0;
  overflow-wrap: anywhere;
}
</style>
