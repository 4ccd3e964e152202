<script setup lang="ts">
import { runLink } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { formatDuration, formatNumber, formatTime, timeParts } from "@/shared/format";
import { t } from "@/shared/i18n";
import StatusTag from "@/shared/StatusTag.vue";

defineProps<{ overview: Schema<"Overview"> }>();

function when(instant: string): string {
  const { date, time } = timeParts(instant);
  return `${date === timeParts(new Date()).date ? t("reports.today") : date} ${time.slice(0, 5)}`;
}
</script>

<template>
  <div class="stack">
    <section class="card">
      <h2>{{ t("overview.running") }}</h2>
      <ul v-if="overview.running.total">
        <li v-for="run in overview.running.items" :key="run.run">
          <RouterLink :to="runLink(run.run, run.attempt)">{{ run.job }}</RouterLink>
          <StatusTag tone="busy">{{ formatDuration(Math.round(run.seconds)) }}</StatusTag>
        </li>
        <li v-if="overview.running.total > overview.running.items.length">
          <RouterLink to="/runs?status=running">{{ t("shared.total", { count: overview.running.total }) }}</RouterLink>
        </li>
      </ul>
      <p v-else class="muted">{{ t("overview.idle") }}</p>
      <RouterLink v-if="overview.queued" to="/activity">
        {{ t("overview.queued", { n: formatNumber(overview.queued) }) }}
      </RouterLink>
    </section>
    <section class="card">
      <h2>{{ t("overview.next") }}</h2>
      <ul v-if="overview.upcoming.length">
        <li v-for="each in overview.upcoming" :key="each.id">
          <RouterLink :to="`/jobs/${each.job_id}/schedules`">{{ each.job }}</RouterLink>
          <time class="muted numeric" :datetime="each.at" :title="formatTime(each.at)">{{ when(each.at) }}</time>
        </li>
      </ul>
      <p v-else class="muted">{{ t("overview.unscheduled") }}</p>
    </section>
  </div>
</template>

<style scoped>
.card > h2 {
  margin-bottom: 6px;
}
ul,
p {
  margin: 0;
  padding: 0;
}
li {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  padding: 4px 0;
  overflow-wrap: anywhere;
}
</style>
