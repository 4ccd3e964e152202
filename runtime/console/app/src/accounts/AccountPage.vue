<script setup lang="ts">
import { reactive, ref } from "vue";
import { api } from "@/shared/api";
import { notify } from "@/shared/feedback";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import { user } from "@/shared/session";
import NewPassword from "./NewPassword.vue";
import TokenList from "./TokenList.vue";

const isChanging = ref(false);
const form = reactive({ current_password: "", password: "" });

function startChange(): void {
  Object.assign(form, { current_password: "", password: "" });
  isChanging.value = true;
}

async function change(): Promise<void> {
  await api.PUT("/api/account/password", { body: form });
  notify(t("accounts.own.changed"));
}
</script>

<template>
  <PageFrame
    v-if="user"
    :title="t('accounts.own.title')"
    :lead="t('accounts.own.lead', { name: user.name, role: t(`shared.roles.${user.role}`) })"
  >
    <section class="card row spread">
      <div>
        <h2>{{ t("accounts.password") }}</h2>
        <span class="muted">{{ t("accounts.own.changeHint") }}</span>
      </div>
      <el-button @click="startChange">{{ t("accounts.own.change") }}</el-button>
    </section>
    <TokenList />
    <FormDialog v-model="isChanging" :title="t('accounts.own.change')" :action="t('shared.save')" :submit="change">
      <el-form-item :label="t('accounts.own.current')">
        <el-input v-model="form.current_password" type="password" autocomplete="current-password" required />
      </el-form-item>
      <NewPassword v-model="form.password" :label="t('accounts.newPassword')" />
    </FormDialog>
  </PageFrame>
</template>
