<script setup lang="ts">
defineProps<{ share?: number; label: string }>();
</script>

<template>
  <progress class="bar" max="1" v-bind="share === undefined ? {} : { value: share }" :aria-label="label" />
</template>

<style scoped>
.bar {
  display: block;
  width: 100%;
  min-width: 80px;
  height: 6px;
  overflow: hidden;
  border: 0;
  border-radius: 3px;
  appearance: none;
  background: var(--sunken);
}
.bar::-webkit-progress-bar {
  background: none;
}
.bar::-webkit-progress-value {
  background: var(--accent);
  transition: width 0.5s;
}
.bar:not(:indeterminate)::-moz-progress-bar {
  background: var(--accent);
}
.bar:indeterminate::-moz-progress-bar {
  background: none;
}
.bar:indeterminate {
  background: linear-gradient(90deg, transparent, var(--accent), transparent) 0 / 30% no-repeat var(--sunken);
  animation: sweep 1.2s ease-in-out infinite alternate;
}
@keyframes sweep {
  to {
    background-position: 100%;
  }
}
</style>
