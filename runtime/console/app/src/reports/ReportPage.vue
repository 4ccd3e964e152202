<script setup lang="ts">
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import ReportView from "./ReportView.vue";
</script>

<template>
  <PageFrame :title="t('reports.title')" :lead="t('reports.lead')"><ReportView /></PageFrame>
</template>
