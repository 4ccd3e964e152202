<script setup lang="ts">
import { Box } from "@element-plus/icons-vue";
import type { Component } from "vue";

defineProps<{ title: string; hint?: string; icon?: Component }>();
</script>

<template>
  <div class="empty">
    <el-icon class="empty-icon" aria-hidden="true"><component :is="icon ?? Box" /></el-icon>
    <strong>{{ title }}</strong>
    <p v-if="hint" class="muted">{{ hint }}</p>
    <div v-if="$slots.default" class="row"><slot /></div>
  </div>
</template>

<style scoped>
.empty {
  display: flex;
  flex-direction: column;
  align-items: center;
  gap: 6px;
  padding: 40px 24px;
  text-align: center;
}
.empty-icon {
  width: 48px;
  height: 48px;
  margin-bottom: 6px;
  border-radius: 50%;
  font-size: 22px;
  color: var(--accent);
  background: var(--accent-soft);
}
p {
  max-width: 34em;
  margin: 0;
}
.row {
  margin-top: 10px;
}
</style>
