<script setup lang="ts">
import { computed } from "vue";
import MaskedSamples from "@/runs/MaskedSamples.vue";
import RejectReasons from "@/runs/RejectReasons.vue";
import { runLink, type Named } from "@/runs/words";
import { api, ok, type Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";

const props = defineProps<{
  place: { job: string; step?: string };
  rule: Named;
  evidence: Schema<"Evidence">;
  reasons: Schema<"RejectReason">[];
}>();

const identity = ({ name, route, fields }: Named) => JSON.stringify([name, route, fields]);

// The report leaves the samples to the run that has them.
const samples = useLoad(async () => {
  const { place, rule, evidence, reasons } = props;
  const params = { path: { run: evidence.run }, query: { attempt: evidence.attempt } };
  const run = await ok(api.GET("/api/runs/{run}", { params }));
  const rules = run.steps.find((step) => step.name === place.step)?.rules ?? [];
  const all = rules.find((each) => identity(each) === identity(rule) && each.samples)?.samples ?? [];
  const news = all.filter((sample) => reasons.some((each) => each.news && each.reason === sample.reason));
  return news.length > 0 ? news : all;
});

const dirtyLink = computed(() => ({
  path: "/dirty",
  query: { job: props.place.job, step: props.place.step, run: props.evidence.run, rule: props.rule.name },
}));
</script>

<template>
  <div class="stack evidence">
    <RejectReasons :reasons="reasons" :diagnosis="evidence.diagnosis" />
    <LoadState v-slot="{ data }" :load="samples"><MaskedSamples :samples="data" /></LoadState>
    <div class="row links">
      <RouterLink :to="runLink(evidence.run, evidence.attempt)">{{
        t("reports.runOn", { day: evidence.day })
      }}</RouterLink>
      <RouterLink v-if="evidence.rows_to" :to="dirtyLink">{{ t("runs.ruleDirtyRows") }}</RouterLink>
    </div>
  </div>
</template>

<style scoped>
.evidence {
  gap: 10px;
}
.links {
  gap: 20px;
}
</style>
