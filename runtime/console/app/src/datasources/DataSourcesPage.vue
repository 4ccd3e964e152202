<script setup lang="ts">
import { Coin, Plus } from "@element-plus/icons-vue";
import { computed, ref, shallowRef } from "vue";
import { useDeletion, useTests } from "@/managing/actions";
import NamedCell from "@/managing/NamedCell.vue";
import RowButton from "@/managing/RowButton.vue";
import UsedBy from "@/managing/UsedBy.vue";
import { api, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import DataSourceDialog from "./DataSourceDialog.vue";

type DataSource = Schema<"DataSource">;

const list = usePages((query) => ok(api.GET("/api/datasources", { params: { query } })));
const columns = computed(() => [
  { key: "name", label: t("shared.name") },
  { key: "kind", label: t("datasources.kind") },
  { key: "rights", label: t("datasources.rights") },
  { key: "jobs", label: t("managing.used_by") },
  ...(can("admin") ? [{ key: "actions", label: t("shared.actions"), actions: true }] : []),
]);

const isOpen = ref(false);
const edited = shallowRef<DataSource>();
function open(source?: DataSource): void {
  edited.value = source;
  isOpen.value = true;
}

const tests = useTests("datasources", (name) => ok(api.POST("/api/datasource-tests", { body: { name } })));
const deletion = useDeletion(
  "datasources",
  (name) => api.DELETE("/api/datasources/{name}", { params: { path: { name } } }),
  list.reload,
);

function placeOf({ settings = {} }: DataSource): string {
  const { host, port, hosts, bucket, database, root, file, connection } = settings;
  const server = host && port ? `${host}:${port}` : (host ?? hosts ?? bucket);
  const path = database ?? root ?? file ?? connection;
  return server && path ? `${server}/${String(path).replace(/^\//, "")}` : String(server ?? path ?? "");
}
</script>

<template>
  <PageFrame :title="t('datasources.title')" :lead="t('datasources.lead')">
    <template #actions>
      <el-button v-if="can('admin')" type="primary" :icon="Plus" @click="open()">{{ t("datasources.new") }}</el-button>
    </template>
    <PagedTable :list="list" :columns="columns" :label="t('datasources.title')">
      <template #empty>
        <EmptyState
          :icon="Coin"
          :title="t('datasources.empty')"
          :hint="t(can('admin') ? 'datasources.empty_for_admin' : 'datasources.empty_for_others')"
        />
      </template>
      <template #name="{ item }"><NamedCell :name="item.name" :description="item.description" /></template>
      <template #kind="{ item }">
        {{ t(`datasources.kinds.${item.kind}`) }}
        <p class="hint place">{{ placeOf(item) }}</p>
      </template>
      <template #rights="{ item }">
        <span class="row">
          <StatusTag v-if="item.can_read" tone="good">{{ t("datasources.may.read") }}</StatusTag>
          <StatusTag v-if="item.can_write" tone="good">{{ t("datasources.may.write") }}</StatusTag>
          <StatusTag v-if="item.takes_dictionaries" tone="good">{{ t("datasources.may.publish") }}</StatusTag>
          <StatusTag v-if="item.allows_sql" tone="warn">SQL</StatusTag>
          <StatusTag v-if="item.read_only">{{ t("datasources.read_only") }}</StatusTag>
        </span>
      </template>
      <template #jobs="{ item }"><UsedBy :jobs="item.jobs" :dictionaries="item.dictionaries" /></template>
      <template #actions="{ item }">
        <RowButton
          :label="t('datasources.test_short')"
          :subject="item.name"
          :loading="tests.running.value.has(item.name)"
          @click="tests.run(item.name)"
        />
        <RowButton :label="t('shared.edit')" :subject="item.name" @click="open(item)" />
        <RowButton :label="t('shared.delete')" :subject="item.name" danger @click="deletion.run(item)" />
      </template>
    </PagedTable>
    <DataSourceDialog v-if="can('admin')" v-model="isOpen" :source="edited" @settled="list.reload()" />
  </PageFrame>
</template>

<style scoped>
.place {
  max-width: 300px;
  margin: 0;
  overflow-wrap: anywhere;
}
</style>
