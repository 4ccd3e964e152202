<script setup lang="ts">
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import RunList from "./RunList.vue";
</script>

<template>
  <PageFrame :title="t('runs.title')" :lead="t('runs.lead')"><RunList /></PageFrame>
</template>
