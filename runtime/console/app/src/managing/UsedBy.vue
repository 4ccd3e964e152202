<script setup lang="ts">
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";

defineProps<{ jobs: Schema<"JobUsing">[]; dictionaries?: string[]; labelled?: boolean }>();
</script>

<template>
  <span v-if="jobs.length || dictionaries?.length" class="users">
    <span v-if="labelled" class="muted">{{ t("managing.used_by") }}</span>
    <RouterLink v-for="job in jobs" :key="job.id" :to="`/jobs/${job.id}`">{{ job.name }}</RouterLink>
    <span v-for="name in dictionaries" :key="name">{{ t("managing.dictionary", { name }) }}</span>
  </span>
  <span v-else class="muted">{{ t("managing.unused") }}</span>
</template>

<style scoped>
.users {
  display: inline-flex;
  flex-wrap: wrap;
  gap: 2px 12px;
}
</style>
