<script setup lang="ts">
import { ref } from "vue";
import { api, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { adoptSession } from "@/shared/session";

const props = defineProps<{ fixedName?: string }>();
const emit = defineEmits<{ done: [] }>();
const name = ref(props.fixedName ?? "");
const password = ref("");

const { run, busy, error } = useAction(
  async () => {
    adoptSession(await ok(api.POST("/api/session", { body: { name: name.value.trim(), password: password.value } })));
    emit("done");
  },
  { inline: true },
);
</script>

<template>
  <el-form label-position="top" size="large" @submit.prevent="run()">
    <el-form-item :label="t('accounts.name')">
      <el-input v-model="name" autocomplete="username" :disabled="!!fixedName" :autofocus="!fixedName" required />
    </el-form-item>
    <el-form-item :label="t('accounts.password')">
      <el-input v-model="password" type="password" autocomplete="current-password" required />
    </el-form-item>
    <ErrorNote :error="error" />
    <el-button class="wide" type="primary" native-type="submit" :loading="busy">{{
      t("accounts.login.title")
    }}</el-button>
  </el-form>
</template>
