<script setup lang="ts">
import { Download, Search } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { operationsOf, type Description } from "./description";
import OperationEntry from "./OperationEntry.vue";

const example = `curl -H "Authorization: Bearer $TOKEN" ${location.origin}/api/jobs`;
const load = useLoad(async () => (await ok(api.GET("/api/openapi.json"))) as Description);
const search = ref("");

const areas = computed(() => {
  const wanted = search.value.trim().toLowerCase();
  const found = (load.data.value ? operationsOf(load.data.value) : []).filter(({ method, path, summary }) =>
    `${method} ${path} ${summary}`.toLowerCase().includes(wanted),
  );
  const names = [...new Set(found.map(({ tags }) => tags[0]))].sort();
  return names.map((name) => ({ name, operations: found.filter(({ tags }) => tags[0] === name) }));
});
</script>

<template>
  <PageFrame :title="t('reference.title')" :lead="t('reference.lead')">
    <template #actions>
      <el-button tag="a" href="/api/openapi.json" download :icon="Download">openapi.json</el-button>
    </template>
    <div class="card">
      {{ t("reference.tokens") }}
      <RouterLink to="/account" class="underlined">{{ t("accounts.tokens.add") }}</RouterLink>
      <pre>{{ example }}</pre>
    </div>
    <el-input
      v-model="search"
      class="search"
      :prefix-icon="Search"
      :aria-label="t('shared.search')"
      :placeholder="t('reference.search')"
      clearable
    />
    <LoadState v-slot="{ data }" :load="load">
      <section v-for="area in areas" :key="area.name" class="card flush">
        <h2 lang="en">{{ area.name }}</h2>
        <OperationEntry
          v-for="operation in area.operations"
          :key="operation.operationId"
          :operation="operation"
          :description="data"
        />
      </section>
      <EmptyState v-if="areas.length === 0" class="card" :icon="Search" :title="t('reference.none')" />
    </LoadState>
  </PageFrame>
</template>

<style scoped>
pre {
  margin: 10px 0 0;
  padding: 10px 12px;
  border-radius: 6px;
  background: var(--sunken);
  white-space: pre-wrap;
}
h2 {
  text-transform: capitalize;
}
.search {
  max-width: 360px;
}
.underlined {
  text-decoration: underline;
}
</style>
