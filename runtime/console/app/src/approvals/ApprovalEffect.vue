<script setup lang="ts">
import { computed, ref } from "vue";
import { api, ok, type Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import { LIVE } from "@/trial/bench";
import RowEffect from "@/trial/RowEffect.vue";

const props = defineProps<{ request: Schema<"Approval"> }>();
const { id, job_id, version } = props.request;

const choices = useLoad(async () => {
  const [samples, { document }] = await Promise.all([
    ok(api.GET("/api/jobs/{id}/samples", { params: { path: { id: job_id } } })),
    ok(api.GET("/api/jobs/{id}/versions/{version}", { params: { path: { id: job_id, version } } })),
  ]);
  const { steps } = JSON.parse(document) as { steps?: { name: string }[] };
  return { samples: samples.items, steps: steps?.map(({ name }) => name) ?? [] };
});

const [chosenStep, chosenSample] = [ref<string>(), ref<number>()];
const steps = computed(() => choices.data.value?.steps ?? []);
const step = computed(() => chosenStep.value ?? steps.value.at(0));
const samples = computed(
  () => choices.data.value?.samples.filter((each) => (each.step ?? steps.value.at(0)) === step.value) ?? [],
);
const sample = computed(() => chosenSample.value ?? samples.value.at(0)?.id ?? LIVE);

const effect = useLoad(async () => {
  if (!choices.data.value) return undefined;
  return ok(
    api.POST("/api/approvals/{id}/effect", {
      params: { path: { id } },
      body: { step: step.value, sample: sample.value || undefined },
    }),
  );
});
</script>

<template>
  <section class="card" :aria-busy="effect.loading.value">
    <div class="row">
      <h2>{{ t("jobs.publish.inRows") }}</h2>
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
        :model-value="sample"
        size="small"
        :aria-label="t('trial.samples.label')"
        @update:model-value="chosenSample = $event"
      >
        <el-option :value="LIVE" :label="t('trial.samples.live')" />
        <el-option v-for="each in samples" :key="each.id" :value="each.id" :label="each.name" />
      </el-select>
    </div>
    <LoadState :load="choices">
      <LoadState v-slot="{ data }" :load="effect"
        ><RowEffect v-if="data && !effect.error.value" :trial="data"
      /></LoadState>
    </LoadState>
  </section>
</template>

<style scoped>
h2 {
  flex: 1;
}
.el-select {
  width: 200px;
}
</style>
