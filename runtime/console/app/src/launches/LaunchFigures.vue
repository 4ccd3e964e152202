<script setup lang="ts">
import { computed } from "vue";
import { formatDuration, formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import StatusTag, { type Tone } from "@/shared/StatusTag.vue";
import { secondsOf, type Launch } from "./launch";
import ShareBar from "./ShareBar.vue";

const STEP_TONES: Record<string, Tone> = { running: "busy", ok: "good", blocked: "warn", failed: "bad" };

const props = defineProps<{ launch: Launch }>();
const isRunning = computed(() => props.launch.state === "running");

const figures = computed(() => {
  const progress = props.launch.progress;
  const seconds = secondsOf(props.launch) ?? 0;
  const share = isRunning.value ? progress?.share : undefined;
  return Object.entries({
    read: formatNumber(progress?.read ?? 0),
    written: formatNumber(progress?.written ?? 0),
    dirty: formatNumber(progress?.dirty ?? 0),
    rate: isRunning.value && formatNumber(progress?.rate ?? 0),
    lag: isRunning.value && progress?.lag !== undefined && formatNumber(progress.lag),
    time: formatDuration(seconds),
    left: !!share && share < 1 && !progress?.steps && formatDuration(Math.ceil(seconds * (1 / share - 1))),
  }).filter(([, value]) => value);
});
</script>

<template>
  <div v-if="isRunning && !launch.progress?.is_endless" class="share">
    <ShareBar :share="launch.progress?.share" :label="t('launches.progress')" />
    <span v-if="launch.progress?.share !== undefined" class="numeric">{{ formatPercent(launch.progress.share) }}</span>
  </div>
  <dl class="figures">
    <div v-for="[name, value] in figures" :key="name">
      <dt>{{ t(`launches.figures.${name}`) }}</dt>
      <dd>{{ value }}</dd>
    </div>
  </dl>
  <ul v-if="launch.progress?.steps" class="steps" :aria-label="t('launches.steps')">
    <li v-for="step in launch.progress.steps" :key="step.name">
      <strong>{{ step.name }}</strong>
      <span
        ><StatusTag :tone="STEP_TONES[step.state]">{{ t(`launches.stepStates.${step.state}`) }}</StatusTag></span
      >
      <span class="muted numeric">
        {{ t("launches.rows", { count: formatNumber(step.read) }, step.read) }}
        <template v-if="step.tries > 1"> · {{ t("launches.try", { count: step.tries }) }}</template>
      </span>
      <ShareBar v-if="isRunning && step.state === 'running'" :share="step.share" :label="step.name" />
    </li>
  </ul>
</template>

<style scoped>
.share {
  display: flex;
  align-items: center;
  gap: 12px;
}
.figures {
  display: flex;
  flex-wrap: wrap;
  gap: 8px 40px;
  margin: 0;
}
dt {
  font-size: 12px;
  color: var(--muted);
}
dd {
  margin: 0;
  font-size: 20px;
  font-weight: 600;
  font-variant-numeric: tabular-nums;
}
.steps {
  margin: 0;
  padding: 0;
}
li {
  display: grid;
  grid-template-columns: minmax(0, 14em) 8em 12em 1fr;
  align-items: center;
  gap: 16px;
  padding: 6px 0;
  border-top: 1px solid var(--line);
  overflow-wrap: anywhere;
}
</style>
