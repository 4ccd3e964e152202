<script setup lang="ts">
import { t } from "@/shared/i18n";
import type { Note } from "../findings";

defineProps<{ notes: Note[] }>();
</script>

<template>
  <p v-for="(note, i) in notes" :key="i" class="note" :class="`is-${note.level}`">
    <span class="unseen">{{ t(`canvas.notes.${note.level}`) }}</span>{{ note.text }}
  </p>
</template>

<style scoped>
.note {
  margin: 0 0 10px;
  padding: 6px 10px;
  border-radius: 6px;
  background: var(--sunken);
  font-size: 13px;
  overflow-wrap: anywhere;
}
.is-error {
  background: var(--bad-soft);
  color: var(--bad);
}
.is-warning {
  background: var(--warn-soft);
  color: var(--warn);
}
</style>
