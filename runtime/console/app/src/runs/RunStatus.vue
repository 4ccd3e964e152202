<script setup lang="ts">
import { t } from "@/shared/i18n";
import StatusTag, { type Tone } from "@/shared/StatusTag.vue";

/** Of a run, a step or a check. `mild` is for a check that only warns. */
defineProps<{ status: string; mild?: boolean }>();

const TONES: Record<string, Tone> = {
  running: "busy",
  ok: "good",
  passed: "good",
  done_earlier: "good",
  blocked: "warn",
  withheld: "warn",
  failed: "bad",
  killed: "bad",
};
</script>

<template>
  <StatusTag :tone="mild && status === 'failed' ? 'warn' : TONES[status]">{{ t(`runs.statuses.${status}`) }}</StatusTag>
</template>
