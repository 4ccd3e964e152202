<script setup lang="ts">
import DisplayChoices from "@/shell/DisplayChoices.vue";
import logo from "@/shell/logo.svg";

defineProps<{ title: string; lead: string }>();
</script>

<template>
  <main class="entrance">
    <div class="card">
      <img :src="logo" alt="djlua" width="40" height="40" />
      <h1>{{ title }}</h1>
      <p class="muted">{{ lead }}</p>
      <slot />
    </div>
    <div class="row"><DisplayChoices /></div>
  </main>
</template>

<style scoped>
.entrance {
  display: flex;
  flex-direction: column;
  align-items: center;
  justify-content: center;
  gap: 12px;
  min-height: 100dvh;
  padding: 16px;
  background: radial-gradient(60% 50% at 50% 0, var(--accent-soft), transparent);
}
.card {
  width: min(400px, 100%);
  padding: 32px;
  border-radius: 14px;
}
h1 {
  margin-top: 10px;
}
p {
  margin: 4px 0 20px;
}
</style>
