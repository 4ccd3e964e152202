<script setup lang="ts" generic="Data">
import ErrorNote from "./ErrorNote.vue";
import { t } from "./i18n";
import type { Load } from "./load";

defineProps<{ load: Load<Data> }>();
defineSlots<{ default(props: { data: Data }): unknown }>();
</script>

<template>
  <ErrorNote :error="load.error.value">
    <el-button size="small" :loading="load.loading.value" @click="load.reload()">{{ t("shared.retry") }}</el-button>
  </ErrorNote>
  <slot v-if="load.data.value !== undefined" :data="load.data.value" />
  <div v-else-if="!load.error.value" class="loading" role="status" aria-busy="true" :aria-label="t('shared.loading')">
    <el-skeleton :rows="3" animated />
  </div>
</template>

<style scoped>
.loading {
  padding: 16px;
}
</style>
