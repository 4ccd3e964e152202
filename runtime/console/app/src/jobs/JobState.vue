<script setup lang="ts">
import type { Job } from "@/canvas/types";
import { t } from "@/shared/i18n";
import StatusTag from "@/shared/StatusTag.vue";

const TONES = { draft: "neutral", published: "good", changed: "warn", archived: "neutral" } as const;
defineProps<{ job: Job }>();
</script>

<template>
  <StatusTag :tone="TONES[job.state]">{{
    t(`jobs.stateOf.${job.state}`, { version: job.published_version })
  }}</StatusTag>
  <RouterLink v-if="job.pending_request" :to="`/approvals/${job.pending_request}`">
    <StatusTag tone="busy">{{ t("approvals.states.pending") }}</StatusTag>
  </RouterLink>
  <RouterLink v-else-if="job.declined_request" :to="`/approvals/${job.declined_request}`">
    <StatusTag tone="bad">{{ t("approvals.states.declined") }}</StatusTag>
  </RouterLink>
</template>
