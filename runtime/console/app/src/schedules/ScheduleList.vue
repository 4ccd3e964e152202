<script setup lang="ts">
import { AlarmClock } from "@element-plus/icons-vue";
import { computed, reactive, shallowRef } from "vue";
import LaunchStatus from "@/launches/LaunchStatus.vue";
import RunNow from "@/launches/RunNow.vue";
import { api, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { confirm, useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";
import { reword } from "@/shared/reword";
import { can } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import TimeText from "@/shared/TimeText.vue";
import BackfillDialog from "./BackfillDialog.vue";
import CronWords from "./CronWords.vue";
import ScheduleDialog from "./ScheduleDialog.vue";

type Schedule = Schema<"Schedule">;
const props = defineProps<{ job?: number }>();

const list = usePages((paging) => ok(api.GET("/api/schedules", { params: { query: { ...paging, job: props.job } } })), {
  every: 3000,
});
const columns = computed(() => [
  { key: "when", label: t(props.job === undefined ? "launches.job" : "schedules.when") },
  { key: "next", label: t("schedules.next") },
  { key: "last", label: t("schedules.last") },
  ...(can("editor") ? [{ key: "actions", label: t("shared.actions"), actions: true }] : []),
]);

const chosen = shallowRef<Schedule>();
const dialog = reactive({ kind: "", isOpen: false, serial: 0 });

function open(kind: "edit" | "backfill", schedule?: Schedule): void {
  chosen.value = schedule;
  Object.assign(dialog, { kind, isOpen: true, serial: dialog.serial + 1 });
}

const toggle = useAction(async ({ id, paused }: Schedule) => {
  await api.POST(paused ? "/api/schedules/{id}/resume" : "/api/schedules/{id}/pause", { params: { path: { id } } });
  await list.reload();
});

const remove = useAction(async ({ id, job }: Schedule) => {
  const question = { title: t("schedules.deleteTitle", { job }), message: t("schedules.deleteMessage") };
  if (!(await confirm({ ...question, action: t("shared.delete"), danger: true }))) return;
  await api.DELETE("/api/schedules/{id}", { params: { path: { id } } });
  await list.reload();
});

defineExpose({ add: () => open("edit") });
</script>

<template>
  <PagedTable :list="list" :columns="columns" :label="t('schedules.title')">
    <template #empty>
      <EmptyState :icon="AlarmClock" :title="t('schedules.none')" :hint="t('schedules.noneHint')" />
    </template>
    <template #when="{ item }">
      <RouterLink v-if="job === undefined" :to="`/jobs/${item.job_id}/schedules`"
        ><strong>{{ item.job }}</strong></RouterLink
      >
      <div><CronWords :fields="item.fields" /></div>
      <div class="hint">
        {{ item.zone }} · <span class="cron">{{ item.cron }}</span>
      </div>
    </template>
    <template #next="{ item }">
      <StatusTag v-if="item.paused" tone="warn">{{ t("schedules.paused") }}</StatusTag>
      <TimeText v-else :value="item.next_at" :zone="item.zone" />
      <div v-if="item.problem" class="hint problem">{{ reword(item.problem) }}</div>
    </template>
    <template #last="{ item }">
      <template v-if="item.last">
        <RouterLink :to="`/activity/${item.last.id}`"><LaunchStatus :launch="item.last" /></RouterLink>
        <div class="hint"><TimeText :value="item.last.last_slot ?? item.last.slot" :zone="item.zone" /></div>
      </template>
      <span v-else class="muted">{{ t("schedules.notYet") }}</span>
    </template>
    <template #actions="{ item }">
      <div class="row actions">
        <RunNow :job="{ id: item.job_id, name: item.job }" :schedule="item.id" link />
        <el-button link type="primary" @click="open('backfill', item)">{{ t("schedules.backfill.action") }}</el-button>
        <el-button link type="primary" @click="toggle.run(item)">
          {{ t(item.paused ? "schedules.resume" : "schedules.pause") }}
        </el-button>
        <el-button link type="primary" @click="open('edit', item)">{{ t("shared.edit") }}</el-button>
        <el-button link type="danger" @click="remove.run(item)">{{ t("shared.delete") }}</el-button>
      </div>
    </template>
  </PagedTable>
  <ScheduleDialog
    v-if="dialog.kind === 'edit'"
    :key="dialog.serial"
    v-model="dialog.isOpen"
    :job="job"
    :schedule="chosen"
    @saved="list.reload()"
  />
  <BackfillDialog v-else-if="chosen" :key="-dialog.serial" v-model="dialog.isOpen" :schedule="chosen" />
</template>

<style scoped>
.actions {
  flex-wrap: nowrap;
  justify-content: flex-end;
}
.cron {
  font-family: var(--mono);
}
.problem {
  color: var(--bad);
}
</style>
