<script setup lang="ts">
import { computed } from "vue";
import { dirtyShare } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import DayChart, { type Series } from "./DayChart.vue";

const props = defineProps<{ days: Schema<"ReportDay">[] }>();

const series = computed<Series[]>(() => [
  { label: t("runs.rows"), kind: "count", colour: "--line-strong", values: props.days.map((day) => day.rows) },
  { label: t("reports.dirtyShare"), kind: "share", colour: "--bad", values: props.days.map(dirtyShare) },
]);
</script>

<template>
  <DayChart :title="t('reports.byDay')" :days="days.map((each) => each.day)" :series="series" />
</template>
