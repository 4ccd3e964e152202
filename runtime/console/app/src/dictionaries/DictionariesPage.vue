<script setup lang="ts">
import { Collection, Plus } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { useRouter } from "vue-router";
import NamedCell from "@/managing/NamedCell.vue";
import UsedBy from "@/managing/UsedBy.vue";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import TimeText from "@/shared/TimeText.vue";
import DictionaryDialog from "./DictionaryDialog.vue";
import { pauseFor } from "./polling";
import PublicationTag from "./PublicationTag.vue";

const list = usePages((query) => ok(api.GET("/api/dictionaries", { params: { query } })), {
  every: (page) => pauseFor(page?.items),
});
const columns = computed(() => [
  { key: "name", label: t("shared.name") },
  { key: "entries", label: t("dictionaries.entries"), numeric: true },
  { key: "jobs", label: t("managing.used_by") },
  { key: "publication", label: "Redis" },
  { key: "updated_at", label: t("dictionaries.changed") },
]);

const router = useRouter();
const isCreating = ref(false);
const pathOf = (name: string) => `/dictionaries/${encodeURIComponent(name)}`;
</script>

<template>
  <PageFrame :title="t('dictionaries.title')" :lead="t('dictionaries.lead')">
    <template #actions>
      <el-button v-if="can('editor')" type="primary" :icon="Plus" @click="isCreating = true">
        {{ t("dictionaries.new") }}
      </el-button>
    </template>
    <PagedTable :list="list" :columns="columns" :label="t('dictionaries.title')">
      <template #empty>
        <EmptyState :icon="Collection" :title="t('dictionaries.empty')" :hint="t('dictionaries.empty_hint')" />
      </template>
      <template #name="{ item }">
        <NamedCell
          :name="item.name"
          :description="item.description"
          :to="can('editor') ? pathOf(item.name) : undefined"
        />
      </template>
      <template #jobs="{ item }"><UsedBy :jobs="item.jobs" /></template>
      <template #publication="{ item }">
        <PublicationTag v-if="item.publication" :publication="item.publication" />
        <span v-else class="muted">–</span>
      </template>
      <template #updated_at="{ item }">
        <TimeText :value="item.updated_at" /> <span class="muted">{{ item.updated_by }}</span>
      </template>
    </PagedTable>
    <DictionaryDialog v-if="can('editor')" v-model="isCreating" @saved="router.push(pathOf($event))" />
  </PageFrame>
</template>
