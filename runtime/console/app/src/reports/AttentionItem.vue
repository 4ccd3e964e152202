<script setup lang="ts">
import StatusTag, { type Tone } from "@/shared/StatusTag.vue";

defineProps<{ tone: Tone; tag: string; place: string; when?: string; title: string; notes?: string }>();
</script>

<template>
  <li class="item">
    <div class="top">
      <div class="words">
        <div class="row">
          <StatusTag :tone="tone">{{ tag }}</StatusTag>
          <span>{{ place }}</span>
          <span class="muted">{{ when }}</span>
        </div>
        <h3>{{ title }}</h3>
        <p v-if="notes" class="muted">{{ notes }}</p>
      </div>
      <div class="aside"><slot name="aside" /></div>
    </div>
    <slot />
  </li>
</template>

<style scoped>
.item {
  display: flex;
  flex-direction: column;
  gap: 10px;
  padding: 12px 16px;
  border-top: 1px solid var(--line);
}
.top {
  display: flex;
  gap: 16px;
}
.words {
  flex: 1;
  min-width: 0;
  font-size: 13px;
  overflow-wrap: anywhere;
}
h3 {
  margin-top: 4px;
}
p {
  margin: 0;
}
.aside {
  display: flex;
  flex-direction: column;
  align-items: flex-end;
  justify-content: center;
  gap: 4px;
  white-space: nowrap;
}
</style>
