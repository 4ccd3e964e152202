<script setup lang="ts">
import { t } from "@/shared/i18n";
import { isExpired, user } from "@/shared/session";
import LoginForm from "./LoginForm.vue";

const focusPassword = () => document.querySelector<HTMLElement>(".expired input[type=password]")?.focus();
</script>

<template>
  <el-dialog
    class="expired"
    :model-value="isExpired"
    :title="t('accounts.expired.title')"
    width="400px"
    :show-close="false"
    :close-on-click-modal="false"
    :close-on-press-escape="false"
    align-center
    append-to-body
    destroy-on-close
    @opened="focusPassword"
  >
    <p class="muted">{{ t("accounts.expired.lead") }}</p>
    <LoginForm :fixed-name="user?.name" />
    <p class="other">
      <a href="/login">{{ t("accounts.expired.other") }}</a>
    </p>
  </el-dialog>
</template>

<style scoped>
p {
  margin: 0 0 16px;
}
.other {
  margin: 16px 0 0;
  text-align: center;
}
</style>
