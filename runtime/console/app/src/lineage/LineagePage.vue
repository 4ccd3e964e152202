<script setup lang="ts">
import { Share } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { api, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { dataGraph, dataSetId, jobId, lastPart } from "./layouts";
import LineageFrame from "./LineageFrame.vue";

type DataSet = Schema<"DataMap">["data_sets"][number];

const load = useLoad(() => ok(api.GET("/api/lineage")));
const jobs = computed(() => load.data.value?.jobs ?? []);
const sets = computed(() => load.data.value?.data_sets ?? []);

const homeOf = (set: DataSet) => (set.is_dictionary ? t("lineage.dictionary") : set.datasource);
const nameOf = (set: DataSet) => (homeOf(set) ? `${set.name} (${homeOf(set)})` : set.name);

function word(set: DataSet) {
  const label = homeOf(set) ? set.name : lastPart(set.name);
  return { label, detail: homeOf(set) ?? (label === set.name ? undefined : set.name) };
}

const graph = computed(() => dataGraph({ jobs: jobs.value, data_sets: sets.value }, word));
const choices = computed(() => [
  ...jobs.value.map(({ name }, at) => ({ id: jobId(at), label: name, group: t("lineage.jobs") })),
  ...sets.value.map((set, at) => ({ id: dataSetId(at), label: nameOf(set), group: t("lineage.dataSets") })),
]);

const chosen = ref<string>();
const job = computed(() => jobs.value.find((_, at) => jobId(at) === chosen.value));
const place = computed(() => sets.value.findIndex((_, at) => dataSetId(at) === chosen.value));

const listed = (names: string[]) => names.join(t("lineage.comma")) || t("lineage.nothing");
const setsAt = (places: number[]) => listed(places.map((at) => nameOf(sets.value[at])));
const users = (role: "reads" | "writes") =>
  listed(jobs.value.filter((each) => each[role].includes(place.value)).map((each) => each.name));
</script>

<template>
  <PageFrame :title="t('lineage.title')" :lead="t('lineage.lead')">
    <LoadState :load="load">
      <LineageFrame
        v-if="jobs.length"
        v-model="chosen"
        :graph="graph"
        :choices="choices"
        :title="t('lineage.title')"
        :hint="t('lineage.chooseJob')"
      >
        <template v-if="job">
          <div class="row spread">
            <strong>{{ job.name }}</strong>
            <RouterLink v-if="job.id" :to="`/jobs/${job.id}/lineage`">{{ t("lineage.openFields") }}</RouterLink>
          </div>
          <p>{{ t("lineage.reads", { list: setsAt(job.reads) }) }}</p>
          <p>{{ t("lineage.writes", { list: setsAt(job.writes) }) }}</p>
        </template>
        <template v-else-if="place >= 0">
          <strong>{{ nameOf(sets[place]) }}</strong>
          <p>{{ t("lineage.writtenBy", { list: users("writes") }) }}</p>
          <p>{{ t("lineage.readBy", { list: users("reads") }) }}</p>
        </template>
      </LineageFrame>
      <div v-else class="card">
        <EmptyState :icon="Share" :title="t('lineage.none')" :hint="t('lineage.noneHint')" />
      </div>
    </LoadState>
  </PageFrame>
</template>
