<script setup lang="ts">
import RunStatus from "@/runs/RunStatus.vue";
import { runLink, statusOf } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import TimeText from "@/shared/TimeText.vue";

defineProps<{ run?: Schema<"Run"> | null }>();
</script>

<template>
  <template v-if="run">
    <RouterLink :to="runLink(run.run, run.attempt)"><RunStatus :status="statusOf(run)" /></RouterLink>
    <div class="time muted"><TimeText :value="run.started" /></div>
  </template>
  <span v-else class="muted">{{ t(run === null ? "jobs.neverRun" : "jobs.unknownRun") }}</span>
</template>

<style scoped>
.time {
  font-size: 12px;
}
</style>
