<script setup lang="ts">
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import StatusTag from "@/shared/StatusTag.vue";

const TONES = {
  pending: "busy",
  approved: "good",
  declined: "bad",
  withdrawn: "neutral",
  superseded: "neutral",
} as const;
defineProps<{ state: Schema<"Approval">["state"] }>();
</script>

<template>
  <StatusTag :tone="TONES[state]">{{ t(`approvals.states.${state}`) }}</StatusTag>
</template>
