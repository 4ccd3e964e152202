<script setup lang="ts">
import { Plus } from "@element-plus/icons-vue";
import { computed, reactive } from "vue";
import { api, ok, type Body, type Schema } from "@/shared/api";
import { confirm, notify, useAction } from "@/shared/feedback";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { adoptSession, user, type Role } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import TimeText from "@/shared/TimeText.vue";
import NewName from "./NewName.vue";
import NewPassword from "./NewPassword.vue";
import RoleChoice from "./RoleChoice.vue";

const list = usePages((query) => ok(api.GET("/api/users", { params: { query } })));
const columns = computed(() => [
  { key: "name", label: t("accounts.name") },
  { key: "role", label: t("accounts.role") },
  { key: "status", label: t("shared.status") },
  { key: "login", label: t("accounts.users.lastLogin") },
  { key: "actions", label: t("shared.actions"), actions: true },
]);

const isOpen = reactive({ add: false, role: false, reset: false });
const form = reactive({ id: 0, name: "", role: "viewer" as Role, password: "" });

function start(dialog: keyof typeof isOpen, chosen?: Schema<"User">): void {
  Object.assign(form, { id: chosen?.id ?? 0, name: chosen?.name ?? "", role: chosen?.role ?? "viewer", password: "" });
  isOpen[dialog] = true;
}

async function add(): Promise<void> {
  await api.POST("/api/users", { body: { name: form.name, role: form.role, password: form.password } });
  await list.reload();
}

async function update(id: number, body: Body<"update_user">): Promise<void> {
  await api.PATCH("/api/users/{id}", { params: { path: { id } }, body });
  if (id === user.value?.id) adoptSession(await ok(api.GET("/api/session")));
  await list.reload();
}

async function reset(): Promise<void> {
  await api.PUT("/api/users/{id}/password", { params: { path: { id: form.id } }, body: { password: form.password } });
  notify(t("accounts.own.changed"));
}

const toggle = useAction(async ({ id, name, disabled }: Schema<"User">) => {
  const question = { title: t("accounts.users.disableTitle", { name }), message: t("accounts.users.disableMessage") };
  if (disabled || (await confirm({ ...question, action: t("accounts.users.disable"), danger: true }))) {
    await update(id, { disabled: !disabled });
  }
});
</script>

<template>
  <PageFrame :title="t('accounts.users.title')" :lead="t('accounts.users.lead')">
    <template #actions>
      <el-button type="primary" :icon="Plus" @click="start('add')">{{ t("accounts.users.add") }}</el-button>
    </template>
    <PagedTable :list="list" :columns="columns" :label="t('accounts.users.title')">
      <template #name="{ item }">
        <strong>{{ item.name }}</strong>
        <span v-if="item.id === user?.id" class="muted">&nbsp;({{ t("accounts.users.you") }})</span>
      </template>
      <template #role="{ item }">{{ t(`shared.roles.${item.role}`) }}</template>
      <template #status="{ item }">
        <StatusTag :tone="item.disabled ? 'neutral' : 'good'">
          {{ t(item.disabled ? "accounts.users.disabled" : "accounts.users.active") }}
        </StatusTag>
      </template>
      <template #login="{ item }">
        <TimeText v-if="item.last_login_at" :value="item.last_login_at" />
        <span v-else class="muted">{{ t("accounts.never") }}</span>
      </template>
      <template #actions="{ item }">
        <el-button link type="primary" @click="start('role', item)">{{ t("accounts.users.changeRole") }}</el-button>
        <template v-if="item.id !== user?.id">
          <el-button link type="primary" @click="start('reset', item)">{{ t("accounts.users.reset") }}</el-button>
          <el-button link :type="item.disabled ? 'primary' : 'danger'" @click="toggle.run(item)">
            {{ t(item.disabled ? "accounts.users.enable" : "accounts.users.disable") }}
          </el-button>
        </template>
      </template>
    </PagedTable>

    <FormDialog v-model="isOpen.add" :title="t('accounts.users.add')" :action="t('shared.add')" :submit="add">
      <NewName v-model="form.name" autocomplete="off" />
      <RoleChoice v-model="form.role" />
      <NewPassword v-model="form.password" :label="t('accounts.password')" />
    </FormDialog>
    <FormDialog
      v-model="isOpen.role"
      :title="t('accounts.users.roleOf', { name: form.name })"
      :action="t('shared.save')"
      :submit="() => update(form.id, { role: form.role })"
    >
      <RoleChoice v-model="form.role" />
    </FormDialog>
    <FormDialog
      v-model="isOpen.reset"
      :title="t('accounts.users.resetTitle', { name: form.name })"
      :action="t('shared.save')"
      :submit="reset"
    >
      <NewPassword v-model="form.password" :label="t('accounts.newPassword')" />
      <p class="muted">{{ t("accounts.users.resetHint") }}</p>
    </FormDialog>
  </PageFrame>
</template>
