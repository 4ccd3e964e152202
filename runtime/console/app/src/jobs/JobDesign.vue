<script setup lang="ts">
import { loadResources } from "@/canvas/resources";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import JobDraft from "./JobDraft.vue";

defineProps<{ isInFront: boolean }>();
const load = useLoad(loadResources);
</script>

<template>
  <div class="design" :class="{ waiting: !load.data.value }">
    <LoadState :load="load"><JobDraft :is-in-front="isInFront" /></LoadState>
  </div>
</template>

<style scoped>
.design {
  height: 100%;
}
.waiting {
  padding: 20px 24px;
}
</style>
