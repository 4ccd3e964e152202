<script setup lang="ts">
import { locale, t } from "@/shared/i18n";
import { cronInWords, type Fields } from "./words";

defineProps<{ fields: Fields }>();
const say = (key: string, values?: Record<string, unknown>) => t(`schedules.words.${key}`, values);
</script>

<template>
  <span>{{ cronInWords(fields, locale, say) }}</span>
</template>
