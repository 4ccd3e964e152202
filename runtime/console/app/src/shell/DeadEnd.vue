<script setup lang="ts">
import { Compass, Lock } from "@element-plus/icons-vue";
import EmptyState from "@/shared/EmptyState.vue";
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";

defineProps<{ kind: "missing" | "forbidden" }>();
</script>

<template>
  <PageFrame :title="t(`shell.${kind}.title`)">
    <div class="card">
      <EmptyState
        :icon="kind === 'missing' ? Compass : Lock"
        :title="t(`shell.${kind}.why`)"
        :hint="t(`shell.${kind}.hint`)"
      >
        <RouterLink class="el-button" to="/">{{ t("shell.goHome") }}</RouterLink>
      </EmptyState>
    </div>
  </PageFrame>
</template>
