<script setup lang="ts">
import type { JobRef } from "@/jobs/tabs";
import DirtyBrowser from "./DirtyBrowser.vue";

defineProps<{ job: JobRef }>();
</script>

<template>
  <DirtyBrowser :job="job.name" />
</template>
