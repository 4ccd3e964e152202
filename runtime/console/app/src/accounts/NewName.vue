<script setup lang="ts">
import { t } from "@/shared/i18n";

const PATTERN = String.raw`[\p{L}\p{N}][\p{L}\p{M}\p{N}._@\-]*`;

defineProps<{ autocomplete: "username" | "off" }>();
const name = defineModel<string>({ required: true });
</script>

<template>
  <el-form-item :label="t('accounts.name')">
    <el-input v-model="name" :autocomplete="autocomplete" :pattern="PATTERN" maxlength="64" required />
    <p class="hint">{{ t("accounts.nameHint") }}</p>
  </el-form-item>
</template>
