<script setup lang="ts">
import { Bell, Plus } from "@element-plus/icons-vue";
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
import ChannelDialog from "./ChannelDialog.vue";

const list = usePages((query) => ok(api.GET("/api/channels", { params: { query } })));
const columns = computed(() => [
  { key: "name", label: t("shared.name") },
  { key: "type", label: t("channels.type") },
  { key: "jobs", label: t("managing.used_by") },
  ...(can("admin") ? [{ key: "actions", label: t("shared.actions"), actions: true }] : []),
]);

const isOpen = ref(false);
const edited = shallowRef<Schema<"Channel">>();
function open(channel?: Schema<"Channel">): void {
  edited.value = channel;
  isOpen.value = true;
}

const tests = useTests("channels", (name) => ok(api.POST("/api/channel-tests", { body: { name } })));
const deletion = useDeletion(
  "channels",
  (name) => api.DELETE("/api/channels/{name}", { params: { path: { name } } }),
  list.reload,
);
</script>

<template>
  <PageFrame :title="t('channels.title')" :lead="t('channels.lead')">
    <template #actions>
      <el-button v-if="can('admin')" type="primary" :icon="Plus" @click="open()">{{ t("channels.new") }}</el-button>
    </template>
    <PagedTable :list="list" :columns="columns" :label="t('channels.title')">
      <template #empty>
        <EmptyState
          :icon="Bell"
          :title="t('channels.empty')"
          :hint="t(can('admin') ? 'channels.empty_for_admin' : 'channels.empty_for_others')"
        />
      </template>
      <template #name="{ item }"><NamedCell :name="item.name" :description="item.description" /></template>
      <template #type="{ item }">
        {{ t(`channels.types.${item.type}`) }} <small class="muted">{{ item.host }}</small>
      </template>
      <template #jobs="{ item }">
        <span class="row">
          <StatusTag v-if="item.is_default" tone="good">{{ t("channels.all_jobs") }}</StatusTag>
          <UsedBy v-if="item.jobs.length || !item.is_default" :jobs="item.jobs" />
        </span>
      </template>
      <template #actions="{ item }">
        <RowButton
          :label="t('channels.test')"
          :subject="item.name"
          :loading="tests.running.value.has(item.name)"
          @click="tests.run(item.name)"
        />
        <RowButton :label="t('shared.edit')" :subject="item.name" @click="open(item)" />
        <RowButton :label="t('shared.delete')" :subject="item.name" danger @click="deletion.run(item)" />
      </template>
    </PagedTable>
    <ChannelDialog v-if="can('admin')" v-model="isOpen" :channel="edited" @settled="list.reload()" />
  </PageFrame>
</template>
