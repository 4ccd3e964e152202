<script setup lang="ts">
import { computed } from "vue";
import { formatDuration, formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import type { PagedLoad } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import { reword } from "@/shared/reword";
import TimeText from "@/shared/TimeText.vue";
import { originOf, reasonOf, secondsOf, type Launch } from "./launch";
import LaunchActions from "./LaunchActions.vue";
import LaunchStatus from "./LaunchStatus.vue";
import ParamList from "./ParamList.vue";
import ShareBar from "./ShareBar.vue";

defineProps<{ list: PagedLoad<Launch>; label: string }>();
defineEmits<{ changed: [] }>();

const columns = computed(() => [
  { key: "job", label: t("launches.job"), width: "20%" },
  { key: "state", label: t("shared.status"), width: "24%" },
  { key: "params", label: t("launches.params.title") },
  { key: "when", label: t("launches.when"), width: "215px" },
  { key: "rows", label: t("launches.figures.read"), numeric: true, width: "110px" },
  { key: "actions", label: t("shared.actions"), actions: true, width: "110px" },
]);
</script>

<template>
  <PagedTable :list="list" :columns="columns" :label="label">
    <template #empty><slot name="empty" /></template>
    <template #job="{ item }">
      <RouterLink :to="`/activity/${item.id}`"
        ><strong>{{ item.job }}</strong> #{{ item.id }}</RouterLink
      >
      <div class="hint">{{ originOf(item) }}</div>
    </template>
    <template #state="{ item }">
      <LaunchStatus :launch="item" />
      <div v-if="item.state === 'running' && !item.progress?.is_endless" class="under">
        <ShareBar :share="item.progress?.share" :label="t('launches.progress')" />
      </div>
      <div v-else-if="reasonOf(item) ?? item.error" class="hint why">{{ reasonOf(item) ?? reword(item.error) }}</div>
    </template>
    <template #params="{ item }"><ParamList :params="item.params" /></template>
    <template #when="{ item }">
      <TimeText :value="item.started_at ?? item.slot ?? item.queued_at" />
      <div v-if="item.started_at" class="hint">{{ formatDuration(secondsOf(item)) }}</div>
      <div v-else class="hint">{{ t(item.slot ? "launches.times.slot" : "launches.times.queued_at") }}</div>
    </template>
    <template #rows="{ item }">{{ formatNumber(item.progress?.read) }}</template>
    <template #actions="{ item }">
      <LaunchActions :launch="item" link @changed="$emit('changed')" @queued="$emit('changed')" />
    </template>
  </PagedTable>
</template>

<style scoped>
.under {
  margin-top: 6px;
}
.why {
  display: -webkit-box;
  overflow: hidden;
  overflow-wrap: anywhere;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 2;
}
</style>
