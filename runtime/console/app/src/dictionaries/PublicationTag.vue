<script setup lang="ts">
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import StatusTag from "@/shared/StatusTag.vue";

defineProps<{ publication: Schema<"Publication"> }>();
const TONES = { published: "good", pending: "busy", failed: "bad" } as const;
</script>

<template>
  <StatusTag :tone="TONES[publication.state]">{{ t(`dictionaries.states.${publication.state}`) }}</StatusTag>
</template>
