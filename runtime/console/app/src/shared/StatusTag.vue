<script setup lang="ts">
export type Tone = "good" | "warn" | "bad" | "busy" | "neutral";
defineProps<{ tone?: Tone }>();
</script>

<template>
  <span class="status" :class="`is-${tone ?? 'neutral'}`"><slot /></span>
</template>

<style scoped>
.status {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  padding: 0 9px;
  border-radius: 11px;
  font-size: 12px;
  font-weight: 500;
  line-height: 22px;
  white-space: nowrap;
  color: var(--muted);
  background: var(--sunken);
}
.status::before {
  content: "";
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: currentColor;
}
.is-good {
  color: var(--good);
  background: var(--good-soft);
}
.is-warn {
  color: var(--warn);
  background: var(--warn-soft);
}
.is-bad {
  color: var(--bad);
  background: var(--bad-soft);
}
.is-busy {
  color: var(--busy);
  background: var(--busy-soft);
}
.is-busy::before {
  animation: pulse 0.8s infinite alternate;
}
@keyframes pulse {
  to {
    opacity: 0.25;
  }
}
</style>
