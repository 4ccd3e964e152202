<script setup lang="ts">
import { computed, shallowRef } from "vue";
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import TimeText from "@/shared/TimeText.vue";
import { isActive, type Launch } from "./launch";
import LaunchLive from "./LaunchLive.vue";
import ParamList from "./ParamList.vue";

const props = defineProps<{ id: number }>();
const launch = shallowRef<Launch>();
const title = computed(() => `${launch.value?.job ?? t("launches.one")} #${props.id}`);
const TIMES = ["slot", "last_slot", "queued_at", "started_at", "ended_at"] as const;
const times = computed(() =>
  TIMES.filter((key) => launch.value?.[key] && (key !== "last_slot" || launch.value.slots !== 1)),
);
const isRecorded = computed(() => launch.value?.run && (launch.value.progress || !isActive(launch.value)));
</script>

<template>
  <PageFrame :title="title" :back="{ to: '/activity', label: t('launches.title') }">
    <template v-if="launch" #actions>
      <RouterLink class="el-button" :to="`/jobs/${launch.job_id}`">{{ t("launches.openJob") }}</RouterLink>
      <RouterLink v-if="launch.backfill" class="el-button" :to="`/backfills/${launch.backfill}`">
        {{ t("launches.openBackfill") }}
      </RouterLink>
      <RouterLink v-if="isRecorded" class="el-button el-button--primary" :to="`/runs/${launch.run}`">
        {{ t("launches.openRun") }}
      </RouterLink>
    </template>
    <LaunchLive :launch="id" @loaded="launch = $event" />
    <dl v-if="launch" class="card facts">
      <dt>{{ t("launches.params.title") }}</dt>
      <dd><ParamList :params="launch.params" /></dd>
      <template v-for="key in times" :key="key">
        <dt>{{ t(`launches.times.${key}`) }}</dt>
        <dd><TimeText :value="launch[key]" /></dd>
      </template>
    </dl>
  </PageFrame>
</template>

<style scoped>
.facts {
  display: grid;
  grid-template-columns: max-content 1fr;
  gap: 6px 24px;
  margin: 0;
}
dt {
  color: var(--muted);
}
dd {
  margin: 0;
}
</style>
