<script setup lang="ts">
import { ArrowLeft } from "@element-plus/icons-vue";
import type { RouteLocationRaw } from "vue-router";
import { usePageTitle } from "./title";

const props = defineProps<{ title: string; lead?: string; back?: { to: RouteLocationRaw; label: string } }>();
usePageTitle(() => props.title);
</script>

<template>
  <div class="page">
    <header class="page-head">
      <div class="page-words">
        <RouterLink v-if="back" class="page-back" :to="back.to">
          <el-icon aria-hidden="true"><ArrowLeft /></el-icon>{{ back.label }}
        </RouterLink>
        <div class="row">
          <h1>{{ title }}</h1>
          <slot name="status" />
        </div>
        <p v-if="lead" class="muted">{{ lead }}</p>
      </div>
      <div class="row"><slot name="actions" /></div>
    </header>
    <slot />
  </div>
</template>

<style scoped>
.page {
  display: flex;
  flex-direction: column;
  gap: 16px;
  max-width: 1440px;
  margin: 0 auto;
}
.page-head {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-end;
  gap: 12px 24px;
  margin-bottom: 4px;
}
.page-words {
  flex: 1 1 320px;
  min-width: 0;
}
.page-words p {
  margin: 4px 0 0;
}
.page-back {
  display: inline-flex;
  align-items: center;
  gap: 4px;
  margin-bottom: 4px;
  font-size: 13px;
}
</style>
