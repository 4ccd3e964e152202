<script setup lang="ts">
import { computed, ref } from "vue";
import type { Trial } from "@/canvas/types";
import { api, errorText, ok } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import { LIVE } from "./bench";
import RowEffect from "./RowEffect.vue";

export interface Terms {
  step?: string;
  sample?: number;
}

/** What a stored version does to the rows of a step and a sample, which start as `first` has them. */
const props = defineProps<{
  job: number;
  version: number;
  first?: Terms;
  ask: (terms: Terms, document: string) => Promise<Trial>;
}>();
const { job: id, version, ask } = props;

const choices = useLoad(async () => {
  const [samples, { document }] = await Promise.all([
    ok(api.GET("/api/jobs/{id}/samples", { params: { path: { id } } })),
    ok(api.GET("/api/jobs/{id}/versions/{version}", { params: { path: { id, version } } })),
  ]);
  const { steps } = JSON.parse(document) as { steps?: { name: string }[] };
  return { document, samples: samples.items, steps: steps?.map(({ name }) => name) ?? [] };
});

const [chosenStep, chosenSample] = [ref(props.first?.step), ref(props.first?.sample)];
const steps = computed(() => choices.data.value?.steps ?? []);
const step = computed(() => chosenStep.value ?? steps.value.at(0));
const samples = computed(
  () => choices.data.value?.samples.filter((each) => (each.step ?? steps.value.at(0)) === step.value) ?? [],
);
const sample = computed(() => chosenSample.value ?? samples.value.at(0)?.id ?? LIVE);

const effect = useLoad(async () => {
  const document = choices.data.value?.document;
  return document === undefined ? undefined : ask({ step: step.value, sample: sample.value || undefined }, document);
});
const error = computed(() => choices.error.value ?? effect.error.value);
const isWaiting = computed(() => choices.loading.value || effect.loading.value);
</script>

<template>
  <section :aria-busy="isWaiting">
    <div class="row">
      <slot />
      <el-select
        v-if="steps.length > 0"
        :model-value="step"
        size="small"
        :aria-label="t('trial.step')"
        @update:model-value="((chosenStep = $event), (chosenSample = undefined))"
      >
        <el-option v-for="name in steps" :key="name" :value="name" />
      </el-select>
      <el-select
        v-if="samples.length > 0"
        :model-value="sample"
        size="small"
        :aria-label="t('trial.samples.label')"
        @update:model-value="chosenSample = $event"
      >
        <el-option :value="LIVE" :label="t('trial.samples.live')" />
        <el-option v-for="each in samples" :key="each.id" :value="each.id" :label="each.name" />
      </el-select>
    </div>
    <p v-if="isWaiting" class="muted" role="status">{{ t("trial.running") }}</p>
    <p v-else-if="error" class="untried" role="alert">{{ t("jobs.publish.untried", { message: errorText(error) }) }}</p>
    <RowEffect v-else-if="effect.data.value" :trial="effect.data.value" />
  </section>
</template>

<style scoped>
.row > :deep(:first-child) {
  flex: 1;
}
.el-select {
  width: 180px;
}
.untried {
  color: var(--warn);
  overflow-wrap: anywhere;
}
</style>
