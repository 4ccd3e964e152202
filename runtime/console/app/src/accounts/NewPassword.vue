<script setup lang="ts">
import { ref, watchEffect } from "vue";
import type { InputInstance } from "element-plus";
import { t } from "@/shared/i18n";

const SHORTEST = 10;

defineProps<{ label: string }>();
const password = defineModel<string>({ required: true });
const again = ref("");
const againInput = ref<InputInstance>();

watchEffect(() =>
  againInput.value?.input?.setCustomValidity(again.value === password.value ? "" : t("accounts.differ")),
);
</script>

<template>
  <el-form-item :label="label">
    <el-input v-model="password" type="password" autocomplete="new-password" :minlength="SHORTEST" required />
    <p class="hint">{{ t("accounts.passwordHint", { count: SHORTEST }) }}</p>
  </el-form-item>
  <el-form-item :label="t('accounts.again')">
    <el-input ref="againInput" v-model="again" type="password" autocomplete="new-password" required />
  </el-form-item>
</template>
