<script setup lang="ts">
import { Stamp } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { api, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { notify, useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { useLoad, usePages } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PagedTable from "@/shared/PagedTable.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import TimeText from "@/shared/TimeText.vue";
import ApprovalState from "./ApprovalState.vue";

const view = ref<"pending" | "all">("pending");
const list = usePages(
  (paging) =>
    ok(
      api.GET("/api/approvals", {
        params: { query: { ...paging, state: view.value === "pending" ? "pending" : undefined } },
      }),
    ),
  { filters: () => view.value, every: 15_000 },
);
const policy = useLoad(() => ok(api.GET("/api/approval-policy")));
const setting = useAction(async (required: boolean) => {
  policy.data.value = await ok(api.PUT("/api/approval-policy", { body: { required } }));
  notify(t("shared.saved"));
});

const columns = computed(() => [
  { key: "job", label: t("approvals.request") },
  { key: "state", label: t("shared.status") },
  { key: "requested_by", label: t("approvals.askedBy") },
  { key: "decided_by", label: t("approvals.decidedBy") },
]);
</script>

<template>
  <PageFrame :title="t('approvals.title')" :lead="t('approvals.lead')">
    <LoadState v-slot="{ data }" :load="policy">
      <div class="card">
        <el-checkbox
          v-if="can('admin')"
          :model-value="data.required"
          :label="t('approvals.policy.label')"
          @update:model-value="setting.run($event === true)"
        />
        <span v-else>{{ t(data.required ? "approvals.policy.on" : "approvals.policy.off") }}</span>
        <p class="hint">{{ t("approvals.policy.hint") }}</p>
      </div>
    </LoadState>
    <el-radio-group v-model="view" :aria-label="t('shared.status')">
      <el-radio-button value="pending">{{ t("approvals.waiting") }}</el-radio-button>
      <el-radio-button value="all">{{ t("approvals.all") }}</el-radio-button>
    </el-radio-group>
    <PagedTable :list="list" :columns="columns" :label="t('approvals.title')">
      <template #job="{ item }">
        <RouterLink :to="`/approvals/${item.id}`">{{ t(`approvals.what.${item.kind}`, item) }}</RouterLink>
        <div v-if="item.note" class="small muted">{{ item.note }}</div>
      </template>
      <template #state="{ item }"><ApprovalState :state="item.state" /></template>
      <template #requested_by="{ item }"
        >{{ item.requested_by }}
        <div class="small muted"><TimeText :value="item.requested_at" /></div
      ></template>
      <template #decided_by="{ item }"
        >{{ item.decided_by ?? "–" }}
        <div v-if="item.decided_at" class="small muted"><TimeText :value="item.decided_at" /></div
      ></template>
      <template #empty><EmptyState :icon="Stamp" :title="t(`approvals.none.${view}`)" /></template>
    </PagedTable>
  </PageFrame>
</template>

<style scoped>
.small {
  font-size: 12px;
  overflow-wrap: anywhere;
}
.el-checkbox {
  height: 22px;
}
</style>
