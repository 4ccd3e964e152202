<script setup lang="ts">
import { t } from "@/shared/i18n";
import PageFrame from "@/shared/PageFrame.vue";
import DirtyBrowser from "./DirtyBrowser.vue";
</script>

<template>
  <PageFrame :title="t('dirty.title')" :lead="t('dirty.lead')"><DirtyBrowser /></PageFrame>
</template>
