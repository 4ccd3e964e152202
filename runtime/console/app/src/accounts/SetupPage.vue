<script setup lang="ts">
import { computed, ref } from "vue";
import { useRoute, useRouter } from "vue-router";
import { api, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { adoptSession, session } from "@/shared/session";
import EntranceFrame from "./EntranceFrame.vue";
import NewName from "./NewName.vue";
import NewPassword from "./NewPassword.vue";

const route = useRoute();
const router = useRouter();
const token = computed(() => route.hash.slice(1));
const purpose = session.value?.setup_needed ? "accounts.setup" : "accounts.recover";
const name = ref("");
const password = ref("");

const { run, busy, error } = useAction(
  async () => {
    const body = { token: token.value, name: name.value.trim(), password: password.value };
    adoptSession(await ok(api.POST("/api/setup", { body })));
    await router.replace("/");
  },
  { inline: true },
);
</script>

<template>
  <EntranceFrame :title="t(`${purpose}.title`)" :lead="t(token ? `${purpose}.lead` : 'accounts.setup.needsLink')">
    <el-form v-if="token" label-position="top" size="large" @submit.prevent="run()">
      <NewName v-model="name" autocomplete="username" />
      <NewPassword v-model="password" :label="t('accounts.password')" />
      <ErrorNote :error="error" />
      <el-button class="wide" type="primary" native-type="submit" :loading="busy">{{
        t(`${purpose}.action`)
      }}</el-button>
    </el-form>
  </EntranceFrame>
</template>
