<script setup lang="ts">
import { t } from "@/shared/i18n";
import { NAME_PATTERN } from "./draft";

/** The name, which is asked for only once, and the description. The slot is for a choice that goes with a new name. */
defineProps<{ isNew: boolean }>();
const name = defineModel<string>("name", { required: true });
const description = defineModel<string>("description", { required: true });
</script>

<template>
  <div v-if="isNew" class="names">
    <el-form-item :label="t('shared.name')">
      <el-input v-model="name" required maxlength="50" :pattern="NAME_PATTERN" autocomplete="off" />
      <p class="hint">{{ t("managing.name_hint") }}</p>
    </el-form-item>
    <slot />
  </div>
  <el-form-item :label="t('managing.description')">
    <el-input v-model="description" maxlength="1000" autocomplete="off" />
  </el-form-item>
</template>

<style scoped>
.names {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(240px, 1fr));
  align-items: start;
  gap: 0 20px;
}
</style>
