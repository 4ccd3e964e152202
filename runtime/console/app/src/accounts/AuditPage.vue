<script setup lang="ts">
import { Search } from "@element-plus/icons-vue";
import { computed, reactive, ref } from "vue";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import PageFrame from "@/shared/PageFrame.vue";
import TimeText from "@/shared/TimeText.vue";

const FILTERS = ["user", "action", "subject"] as const;
const typed = reactive({ user: "", action: "", subject: "" });
const applied = ref<Partial<typeof typed>>({});
const apply = () => (applied.value = Object.fromEntries(Object.entries(typed).filter(([, value]) => value)));

const list = usePages((paging) => ok(api.GET("/api/audit", { params: { query: { ...paging, ...applied.value } } })), {
  filters: () => applied.value,
});
const columns = computed(() =>
  ["time", ...FILTERS, "details"].map((key) => ({ key, label: t(`accounts.audit.${key}`) })),
);

const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
</script>

<template>
  <PageFrame :title="t('accounts.audit.title')" :lead="t('accounts.audit.lead')">
    <form class="row" role="search" @submit.prevent="apply">
      <el-input
        v-for="name in FILTERS"
        :key="name"
        v-model="typed[name]"
        class="filter"
        :aria-label="t(`accounts.audit.${name}`)"
        :placeholder="t(`accounts.audit.${name}`)"
        clearable
        @clear="apply"
      />
      <el-button native-type="submit" :icon="Search">{{ t("accounts.audit.filter") }}</el-button>
    </form>
    <PagedTable :list="list" :columns="columns" :label="t('accounts.audit.title')">
      <template #time="{ item }"><TimeText :value="item.at" /></template>
      <template #user="{ item }">
        {{ item.user ?? t("accounts.audit.system") }}
        <small class="muted">{{ item.address }}</small>
        <div v-if="item.token" class="hint">{{ t("accounts.audit.byToken", { name: item.token }) }}</div>
      </template>
      <template #action="{ item }"
        ><code>{{ item.action }}</code></template
      >
      <template #details="{ item }">
        <span v-for="(value, key) in item.details" :key="key" class="detail">
          <span class="muted">{{ key }}</span> {{ shown(value) }}
        </span>
      </template>
      <template #empty>
        <EmptyState :icon="Search" :title="t('accounts.audit.none')" :hint="t('accounts.audit.noneHint')" />
      </template>
    </PagedTable>
  </PageFrame>
</template>

<style scoped>
.filter {
  width: 180px;
}
.detail {
  display: inline-block;
  margin-right: 14px;
  font-size: 13px;
  overflow-wrap: anywhere;
}
</style>
