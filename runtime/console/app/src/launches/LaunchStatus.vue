<script setup lang="ts">
import { computed } from "vue";
import { t } from "@/shared/i18n";
import StatusTag, { type Tone } from "@/shared/StatusTag.vue";
import type { Launch } from "./launch";

const TONES: Record<Launch["state"], Tone> = {
  queued: "neutral",
  running: "busy",
  ok: "good",
  blocked: "warn",
  failed: "bad",
  killed: "bad",
  cancelled: "neutral",
  skipped: "warn",
};

const props = defineProps<{ launch: Launch }>();
const word = computed(() => {
  const { state, cancelled_by, kind } = props.launch;
  if (cancelled_by && state === "running") return "stopping";
  return cancelled_by && kind === "stream" && state === "ok" ? "stopped" : state;
});
</script>

<template>
  <StatusTag :tone="TONES[launch.state]">{{ t(`launches.states.${word}`) }}</StatusTag>
</template>
