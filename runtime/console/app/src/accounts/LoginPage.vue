<script setup lang="ts">
import { useRoute, useRouter } from "vue-router";
import { t } from "@/shared/i18n";
import EntranceFrame from "./EntranceFrame.vue";
import LoginForm from "./LoginForm.vue";

const route = useRoute();
const router = useRouter();

function enter(): void {
  const { next } = route.query;
  void router.replace(typeof next === "string" && /^\/\w/.test(next) ? next : "/");
}
</script>

<template>
  <EntranceFrame :title="t('accounts.login.title')" :lead="t('accounts.login.lead')">
    <LoginForm @done="enter" />
  </EntranceFrame>
</template>
