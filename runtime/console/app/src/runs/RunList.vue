<script setup lang="ts">
import { Clock, Search } from "@element-plus/icons-vue";
import { computed } from "vue";
import { api, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { browserZone, formatDuration, formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import { reword } from "@/shared/reword";
import TimeText from "@/shared/TimeText.vue";
import DayInput from "./DayInput.vue";
import FilterBar from "./FilterBar.vue";
import JobChoice from "./JobChoice.vue";
import { useChoices } from "./query";
import RunStatus from "./RunStatus.vue";
import { dirtyShare, runLink, starterOf, statusOf } from "./words";

const props = defineProps<{ job?: { name: string } }>();

const STATUSES: Schema<"RunStatus">[] = ["running", "ok", "blocked", "failed", "killed"];
const { choice, choose } = useChoices();
const [chosenJob, status, since, until] = ["job", "status", "since", "until"].map(choice);
const isFiltered = computed(() => [chosenJob, status, since, until].some((each) => each.value));

const filters = computed(() => ({
  job: props.job?.name ?? chosenJob.value,
  status: STATUSES.find((each) => each === status.value),
  since: since.value,
  until: until.value,
  zone: browserZone,
}));
const list = usePages((paging) => ok(api.GET("/api/runs", { params: { query: { ...paging, ...filters.value } } })), {
  filters: () => filters.value,
  every: (page) => (page?.items.some((run) => run.status === "running") ? 2000 : 10000),
});

const columns = computed(() => [
  { key: "started", label: t("runs.started") },
  ...(props.job ? [] : [{ key: "job", label: t("runs.job") }]),
  { key: "status", label: t("shared.status") },
  { key: "read", label: t("runs.ledger.read"), numeric: true },
  { key: "written", label: t("runs.ledger.written"), numeric: true },
  { key: "dirty", label: t("runs.ledger.dirty"), numeric: true },
  { key: "seconds", label: t("runs.took"), numeric: true },
  { key: "by", label: t("runs.startedBy") },
]);

const clear = () => choose({ job: undefined, status: undefined, since: undefined, until: undefined });
</script>

<template>
  <div class="stack">
    <FilterBar>
      <JobChoice v-if="!job" v-model="chosenJob" />
      <el-form-item :label="t('shared.status')">
        <el-select v-model="status" class="status-choice" clearable :placeholder="t('runs.anyStatus')">
          <el-option v-for="each in STATUSES" :key="each" :value="each" :label="t(`runs.statuses.${each}`)" />
        </el-select>
      </el-form-item>
      <DayInput v-model="since" :label="t('runs.since')" :max="until" />
      <DayInput v-model="until" :label="t('runs.until')" :min="since" />
      <el-button v-if="isFiltered" text @click="clear">{{ t("runs.clear") }}</el-button>
    </FilterBar>
    <PagedTable :list="list" :columns="columns" :label="t('runs.title')">
      <template #started="{ item }">
        <RouterLink :to="runLink(item.run, item.attempt)"><TimeText :value="item.started" /></RouterLink>
      </template>
      <template #job="{ item }">
        <RouterLink v-if="item.job_id" :to="`/jobs/${item.job_id}`">{{ item.job }}</RouterLink>
        <template v-else>{{ item.job }}</template>
      </template>
      <template #status="{ item }">
        <RunStatus :status="statusOf(item)" :title="reword(item.error)" />
        <small v-if="item.command === 'replay'" class="muted aside">{{ t("runs.replay") }}</small>
        <small v-if="item.attempt > 1" class="muted aside">{{ t("runs.attempt", { n: item.attempt }) }}</small>
      </template>
      <template #dirty="{ item }">
        {{ formatNumber(item.dirty) }}
        <small class="muted share">{{ item.dirty ? formatPercent(dirtyShare(item)) : "" }}</small>
      </template>
      <template #seconds="{ item }">{{ formatDuration(item.seconds) }}</template>
      <template #by="{ item }">
        <span :class="{ muted: !item.launch }">{{ starterOf(item) }}</span>
      </template>
      <template #empty>
        <EmptyState v-if="isFiltered" :icon="Search" :title="t('runs.noMatch')">
          <el-button @click="clear">{{ t("runs.clear") }}</el-button>
        </EmptyState>
        <EmptyState v-else :icon="Clock" :title="t('runs.none')" :hint="t('runs.noneHint')" />
      </template>
    </PagedTable>
  </div>
</template>

<style scoped>
.status-choice {
  width: 150px;
}
.aside {
  margin-left: 6px;
  white-space: nowrap;
}
.share {
  display: inline-block;
  min-width: 46px;
}
</style>
