<script setup lang="ts">
import { CopyDocument } from "@element-plus/icons-vue";
import { notify, useAction } from "./feedback";
import { t } from "./i18n";

const props = defineProps<{ text: string }>();

// A page served over plain HTTP from another host has no clipboard.
const isPossible = "clipboard" in navigator;
const copy = useAction(async () => {
  await navigator.clipboard.writeText(props.text);
  notify(t("shared.copied"));
});
</script>

<template>
  <el-button v-if="isPossible" :icon="CopyDocument" @click="copy.run()">{{ t("shared.copy") }}</el-button>
</template>
