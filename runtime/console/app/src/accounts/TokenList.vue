<script setup lang="ts">
import { Key, Plus } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { api, ok, type Body, type Schema } from "@/shared/api";
import CopyButton from "@/shared/CopyButton.vue";
import EmptyState from "@/shared/EmptyState.vue";
import { confirm, useAction } from "@/shared/feedback";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import { can } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import TimeText from "@/shared/TimeText.vue";
import RoleChoice from "./RoleChoice.vue";

const list = usePages((query) => ok(api.GET("/api/tokens", { params: { query } })));
const columns = computed(() => [
  { key: "name", label: t("shared.name") },
  ...(can("admin") ? [{ key: "user", label: t("accounts.tokens.owner") }] : []),
  { key: "role", label: t("accounts.role") },
  { key: "used", label: t("accounts.tokens.used") },
  { key: "expires", label: t("accounts.tokens.expires") },
  { key: "actions", label: t("shared.actions"), actions: true },
]);

const blank = (): Body<"create_token"> => ({ name: "", role: "viewer", days: 90 });
const form = ref(blank());
const isAdding = ref(false);
const made = ref<Schema<"NewToken">>();

function startAdding(): void {
  form.value = blank();
  isAdding.value = true;
}

async function add(): Promise<void> {
  made.value = await ok(api.POST("/api/tokens", { body: form.value }));
  await list.reload();
}

const revoke = useAction(async ({ id, name }: Schema<"Token">) => {
  const question = { title: t("accounts.tokens.revokeTitle", { name }), message: t("accounts.tokens.revokeMessage") };
  if (!(await confirm({ ...question, action: t("accounts.tokens.revoke"), danger: true }))) return;
  await api.DELETE("/api/tokens/{id}", { params: { path: { id } } });
  if (made.value?.id === id) made.value = undefined;
  await list.reload();
});
</script>

<template>
  <section class="stack">
    <div class="row spread head">
      <div>
        <h2>{{ t("accounts.tokens.title") }}</h2>
        <span class="muted">{{ t("accounts.tokens.lead") }}</span>
      </div>
      <el-button type="primary" :icon="Plus" @click="startAdding">{{ t("accounts.tokens.add") }}</el-button>
    </div>
    <div v-if="made" class="card made" role="status">
      <strong>{{ t("accounts.tokens.ready", { name: made.name }) }}</strong>
      <div class="row">
        <el-input class="mono" :model-value="made.secret" :aria-label="t('accounts.tokens.secret')" readonly />
        <CopyButton :text="made.secret" />
      </div>
    </div>
    <PagedTable :list="list" :columns="columns" :label="t('accounts.tokens.title')">
      <template #role="{ item }">{{ t(`shared.roles.${item.role}`) }}</template>
      <template #used="{ item }">
        <TimeText v-if="item.used_at" :value="item.used_at" />
        <span v-else class="muted">{{ t("accounts.never") }}</span>
      </template>
      <template #expires="{ item }">
        <TimeText v-if="Date.parse(item.expires_at) > Date.now()" :value="item.expires_at" />
        <StatusTag v-else tone="warn">{{ t("accounts.tokens.expired") }}</StatusTag>
      </template>
      <template #actions="{ item }">
        <el-button link type="danger" @click="revoke.run(item)">{{ t("accounts.tokens.revoke") }}</el-button>
      </template>
      <template #empty>
        <EmptyState :icon="Key" :title="t('accounts.tokens.none')" :hint="t('accounts.tokens.noneHint')" />
      </template>
    </PagedTable>
    <FormDialog v-model="isAdding" :title="t('accounts.tokens.add')" :action="t('shared.create')" :submit="add">
      <el-form-item :label="t('shared.name')"><el-input v-model="form.name" maxlength="100" required /></el-form-item>
      <RoleChoice v-model="form.role" />
      <el-form-item :label="t('accounts.tokens.days')">
        <el-input-number v-model="form.days" :min="1" :max="3650" :precision="0" value-on-clear="min" />
      </el-form-item>
    </FormDialog>
  </section>
</template>

<style scoped>
.head {
  margin-top: 12px;
}
.made {
  border-color: var(--accent);
  background: var(--accent-soft);
}
.made .row {
  flex-wrap: nowrap;
  margin-top: 8px;
}
</style>
