<script setup lang="ts">
import type { Schema } from "@/shared/api";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";

defineProps<{ index: Schema<"DirtyIndex"> }>();
</script>

<template>
  <p v-if="index.state === 'failed'" class="note bad" role="alert">
    {{ t("dirty.index.failed", { message: index.error }) }}
  </p>
  <p v-if="index.left_out > 0" class="note">
    {{ t("dirty.index.left_out", { count: formatNumber(index.left_out) }) }}
  </p>
  <p v-for="problem in index.problems" :key="`${problem.job} ${problem.place}`" class="note">
    {{ t("dirty.index.problem", { place: problem.place }) }} {{ problem.message }}
  </p>
</template>

<style scoped>
.note {
  margin: 0;
  padding: 9px 12px;
  border-radius: var(--radius);
  background: var(--warn-soft);
  overflow-wrap: anywhere;
}
.bad {
  color: var(--bad);
  background: var(--bad-soft);
}
</style>
