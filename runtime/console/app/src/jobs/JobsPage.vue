<script setup lang="ts">
import { Plus, Search, SetUp, Upload } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import type { Job } from "@/canvas/types";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import TimeText from "@/shared/TimeText.vue";
import JobMenu from "./JobMenu.vue";
import JobState from "./JobState.vue";
import LastRun from "./LastRun.vue";
import NewJobDialog from "./NewJobDialog.vue";

const STATES = ["draft", "published", "changed", "archived"] as const;
const search = ref("");
const state = ref<Job["state"]>();
const [isCreating, isImporting] = [ref(false), ref(false)];

const filters = computed(() => ({ search: search.value.trim() || undefined, state: state.value || undefined }));
const list = usePages((paging) => ok(api.GET("/api/jobs", { params: { query: { ...paging, ...filters.value } } })), {
  filters: () => filters.value,
});
const columns = computed(() => [
  { key: "name", label: t("shared.name") },
  { key: "state", label: t("shared.status") },
  { key: "run", label: t("jobs.lastRun") },
  { key: "updated_at", label: t("jobs.lastEdit") },
  ...(can("editor") ? [{ key: "actions", label: t("shared.actions"), actions: true, width: "64px" }] : []),
]);
</script>

<template>
  <PageFrame :title="t('jobs.title')" :lead="t('jobs.lead')">
    <template v-if="can('editor')" #actions>
      <el-button :icon="Upload" @click="isImporting = true">{{ t("jobs.import.action") }}</el-button>
      <el-button type="primary" :icon="Plus" @click="isCreating = true">{{ t("jobs.new") }}</el-button>
    </template>
    <div class="row filters" role="search">
      <el-input
        v-model="search"
        :prefix-icon="Search"
        clearable
        maxlength="200"
        :placeholder="t('jobs.search')"
        :aria-label="t('jobs.search')"
      />
      <el-select v-model="state" clearable :placeholder="t('jobs.anyState')" :aria-label="t('shared.status')">
        <el-option v-for="each in STATES" :key="each" :value="each" :label="t(`jobs.states.${each}`)" />
      </el-select>
    </div>
    <PagedTable :list="list" :columns="columns" :label="t('jobs.title')">
      <template #name="{ item }">
        <RouterLink :to="`/jobs/${item.id}`" class="name">{{ item.name }}</RouterLink>
        <div v-if="item.description" class="small muted description">{{ item.description }}</div>
      </template>
      <template #state="{ item }"
        ><div class="row"><JobState :job="item" /></div
      ></template>
      <template #run="{ item }"><LastRun :run="item.last_run" /></template>
      <template #updated_at="{ item }"
        >{{ item.updated_by }}
        <div class="small muted"><TimeText :value="item.updated_at" /></div
      ></template>
      <template #actions="{ item }"
        ><JobMenu :job="item" is-small @changed="list.reload()" @deleted="list.reload()"
      /></template>
      <template #empty>
        <EmptyState v-if="filters.search || filters.state" :icon="Search" :title="t('jobs.noMatch')" />
        <EmptyState
          v-else
          :icon="SetUp"
          :title="t('jobs.none')"
          :hint="t(can('editor') ? 'jobs.noneHint' : 'jobs.noneForViewer')"
        />
      </template>
    </PagedTable>
    <NewJobDialog v-model="isCreating" />
    <NewJobDialog v-model="isImporting" is-import />
  </PageFrame>
</template>

<style scoped>
.filters .el-input {
  width: 280px;
}
.filters .el-select {
  width: 220px;
}
.name {
  font-weight: 500;
  overflow-wrap: anywhere;
}
.small {
  font-size: 12px;
}
.description {
  max-width: 300px;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
</style>
