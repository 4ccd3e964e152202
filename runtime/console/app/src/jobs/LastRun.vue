<script setup lang="ts">
import RunStatus from "@/runs/RunStatus.vue";
import { api, errorText, ok } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import TimeText from "@/shared/TimeText.vue";
import type { JobRef } from "./tabs";

const props = defineProps<{ job: JobRef }>();
const { data, error } = useLoad(() =>
  ok(api.GET("/api/runs", { params: { query: { job: props.job.name, limit: 1 } } })),
);
</script>

<template>
  <span v-if="!data" class="muted" :aria-busy="!error">{{ error ? errorText(error) : "…" }}</span>
  <span v-else-if="data.items.length === 0" class="muted">{{ t("jobs.neverRun") }}</span>
  <template v-else>
    <RouterLink :to="`/runs/${data.items[0].run}`"><RunStatus :status="data.items[0].status" /></RouterLink>
    <div class="time muted"><TimeText :value="data.items[0].started" /></div>
  </template>
</template>

<style scoped>
.time {
  font-size: 12px;
}
</style>
