<script setup lang="ts">
import { ArrowLeft } from "@element-plus/icons-vue";
import { computed, defineAsyncComponent, provide, ref, watchEffect, type Ref } from "vue";
import type { JobDetail } from "@/canvas/types";
import RunNow from "@/launches/RunNow.vue";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import { can } from "@/shared/session";
import { usePageTitle } from "@/shared/title";
import { CURRENT_JOB } from "./current";
import JobMenu from "./JobMenu.vue";
import JobState from "./JobState.vue";
import { TABS } from "./tabs";

const props = defineProps<{ id: number; tab: string }>();
const load = useLoad(() => ok(api.GET("/api/jobs/{id}", { params: { path: { id: props.id } } })));
const job = load.data;
provide(CURRENT_JOB, { job: job as Ref<JobDetail>, reload: load.reload });
usePageTitle(() => job.value?.name);

const JobDesign = defineAsyncComponent(() => import("./JobDesign.vue"));
const tabs = TABS.filter((tab) => can(tab.role ?? "viewer")).map((tab) => ({
  ...tab,
  view: defineAsyncComponent(tab.component),
}));
const current = computed(() => tabs.find((tab) => tab.path === props.tab));

// Once opened, the design stays behind the other tabs with its unsaved edits.
const hasDesign = ref(false);
watchEffect(() => (hasDesign.value ||= props.tab === "design"));
</script>

<template>
  <div class="job" :class="{ waiting: !job }">
    <LoadState v-slot="{ data }" :load="load">
      <header>
        <div class="top">
          <RouterLink to="/jobs" class="back"
            ><el-icon aria-hidden="true"><ArrowLeft /></el-icon>{{ t("jobs.title") }}</RouterLink
          >
          <h1 :title="data.description">{{ data.name }}</h1>
          <JobState :job="data" />
          <span id="job-actions" class="actions" />
          <RunNow v-if="can('editor') && data.published_version !== null && data.state !== 'archived'" :job="data" />
          <JobMenu
            v-if="can('editor')"
            :job="data"
            @changed="load.reload()"
            @deleted="((hasDesign = false), $nextTick(() => $router.push('/jobs')))"
          />
        </div>
        <nav :aria-label="t('jobs.tabs')">
          <RouterLink :to="`/jobs/${id}`" :class="{ current: tab === 'design' }">{{ t("jobs.design") }}</RouterLink>
          <RouterLink
            v-for="each in tabs"
            :key="each.path"
            :to="`/jobs/${id}/${each.path}`"
            :class="{ current: each === current }"
            >{{ t(each.title) }}</RouterLink
          >
        </nav>
      </header>
      <div v-if="hasDesign" v-show="tab === 'design'" class="design"><JobDesign :is-in-front="tab === 'design'" /></div>
      <div v-if="tab !== 'design'" class="tab scroll">
        <component :is="current.view" v-if="current" :key="current.path" :job="data" />
        <EmptyState v-else :title="t('shell.missing.why')" />
      </div>
    </LoadState>
  </div>
</template>

<style scoped>
.job {
  display: flex;
  flex-direction: column;
  min-width: 980px;
  height: 100%;
}
.job.waiting {
  padding: 24px 28px;
}
header {
  flex: none;
  padding: 8px 14px 0;
  border-bottom: 1px solid var(--line);
  background: var(--surface);
}
.top,
.actions,
.back {
  display: flex;
  align-items: center;
  gap: 8px;
}
.top {
  min-height: 32px;
}
.top > :deep(*),
.actions > :deep(*) {
  flex: none;
  margin-left: 0;
}
.back {
  gap: 2px;
  padding-right: 10px;
  border-right: 1px solid var(--line);
  color: var(--muted);
  font-size: 13px;
}
.top > h1 {
  flex: 0 1 auto;
  overflow: hidden;
  font-size: 18px;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.top > .actions {
  flex: 1 0 auto;
  justify-content: flex-end;
}
nav {
  display: flex;
  gap: 22px;
}
nav a {
  padding: 4px 0 6px;
  border-bottom: 2px solid transparent;
  color: var(--muted);
  text-decoration: none;
}
nav a:hover {
  color: var(--text);
}
nav a.current {
  border-color: var(--accent);
  color: var(--accent);
  font-weight: 600;
}
.design,
.tab {
  flex: 1;
  min-height: 0;
}
.tab {
  padding: 20px 24px 40px;
}
</style>
