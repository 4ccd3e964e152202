<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { api, download, ok } from "@/shared/api";
import { useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import { can } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import TimeText from "@/shared/TimeText.vue";
import { useCurrentJob } from "./current";
import PublishDialog from "./PublishDialog.vue";
import VersionChanges from "./VersionChanges.vue";

defineOptions({ inheritAttrs: false });
const { job } = useCurrentJob();
const path = { id: job.value.id };
const standing = computed(() => [job.value.latest_version, job.value.published_version].join());
const list = usePages((query) => ok(api.GET("/api/jobs/{id}/versions", { params: { path, query } })), {
  size: 12,
  filters: () => standing.value,
});
watch(standing, () => {
  [chosen.value, against.value] = [undefined, undefined];
  void list.reload();
});

const chosen = ref<number>();
const shown = computed(() => chosen.value ?? job.value.latest_version);
const against = ref<number>();
const from = computed(() => against.value ?? shown.value - 1);
const rollingBack = ref<number>();
const columns = computed(() => [
  { key: "version", label: t("jobs.versions.version") },
  { key: "author", label: t("jobs.versions.saved") },
  { key: "actions", label: t("shared.actions"), actions: true },
]);
const exporting = useAction((format: string) =>
  download(`/api/jobs/${path.id}/export?format=${format}&version=${shown.value}`),
);
</script>

<template>
  <div class="versions">
    <div>
      <PagedTable :list="list" :columns="columns" :label="t('jobs.versions.title')">
        <template #version="{ item }">
          <div class="row">
            <el-button
              link
              type="primary"
              :class="{ chosen: item.version === shown }"
              :aria-pressed="item.version === shown"
              @click="((chosen = item.version), (against = undefined))"
              >{{ t("jobs.version", item) }}</el-button
            >
            <StatusTag v-if="item.is_published" tone="good">{{ t("jobs.versions.running") }}</StatusTag>
            <StatusTag v-else-if="item.was_published">{{ t("jobs.versions.ran") }}</StatusTag>
          </div>
          <div v-if="item.note" class="note muted">{{ item.note }}</div>
        </template>
        <template #author="{ item }"
          >{{ item.author }}
          <div class="note muted"><TimeText :value="item.created_at" /></div
        ></template>
        <template #actions="{ item }"
          ><div>
            <el-button
              v-if="item.was_published && !item.is_published && can('editor') && job.state !== 'archived'"
              size="small"
              @click="rollingBack = item.version"
              >{{ t("jobs.publish.action.rollback") }}</el-button
            >
          </div></template
        >
      </PagedTable>
    </div>
    <section class="card" :aria-label="t('jobs.version', { version: shown })">
      <div class="row spread">
        <h2>{{ t("jobs.version", { version: shown }) }}</h2>
        <div v-if="can('editor')" class="row">
          <el-button size="small" @click="exporting.run('lua')">{{ t("jobs.menu.exportLua") }}</el-button>
          <el-button v-if="!job.is_script" size="small" @click="exporting.run('json')">{{
            t("jobs.menu.exportJson")
          }}</el-button>
        </div>
      </div>
      <div class="row against">
        <span class="muted">{{ t("jobs.versions.against") }}</span>
        <el-select
          :model-value="from"
          size="small"
          filterable
          :aria-label="t('jobs.versions.against')"
          @update:model-value="against = $event"
        >
          <el-option
            v-for="back in job.latest_version"
            :key="back"
            :value="job.latest_version + 1 - back"
            :label="t('jobs.version', { version: job.latest_version + 1 - back })"
          />
          <el-option :value="0" :label="t('jobs.versions.nothing')" />
        </el-select>
      </div>
      <VersionChanges :job="job.id" :from="from || null" :to="shown" />
    </section>
    <PublishDialog v-if="rollingBack" is-rollback :version="rollingBack" @closed="rollingBack = undefined" />
  </div>
</template>

<style scoped>
.versions {
  display: grid;
  grid-template-columns: minmax(0, 5fr) minmax(0, 6fr);
  align-items: start;
  gap: 16px;
}
.versions :deep(tr:has(.chosen)) {
  background: var(--accent-soft);
}
.chosen {
  font-weight: 600;
}
.note {
  font-size: 12px;
  overflow-wrap: anywhere;
}
.against {
  margin: 8px 0 14px;
}
.against .el-select {
  width: 150px;
}
</style>
