<script setup lang="ts">
import { computed } from "vue";
import { useRouter } from "vue-router";
import { api, ok, type Schema } from "@/shared/api";
import { confirm, useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import ShareBar from "./ShareBar.vue";

const TONES = { running: "busy", ok: "good", failed: "bad", cancelled: "neutral" } as const;

const props = defineProps<{ backfill: Schema<"Backfill"> }>();
const emit = defineEmits<{ changed: [] }>();
const done = computed(() => props.backfill.counts.ok ?? 0);

const cancel = useAction(async () => {
  const action = t("launches.backfill.cancel");
  if (!(await confirm({ title: action, message: t("launches.backfill.cancelMessage"), action, danger: true }))) return;
  await api.POST("/api/backfills/{id}/cancel", { params: { path: { id: props.backfill.id } } });
  emit("changed");
});

const router = useRouter();
const mayGoOn = computed(
  () => props.backfill.schedule !== null && ["failed", "cancelled"].includes(props.backfill.state),
);
const goOn = useAction(async () => {
  const { schedule, from, to, on_failure } = props.backfill;
  if (schedule === null) return;
  const { id } = await ok(api.POST("/api/backfills", { body: { schedule, from, to, on_failure, rerun: false } }));
  await router.push(`/backfills/${id}`);
});
</script>

<template>
  <div class="card backfill">
    <div class="row spread">
      <div class="row">
        <RouterLink :to="`/backfills/${backfill.id}`">
          <strong>{{ t("launches.backfill.title", { job: backfill.job }) }}</strong>
        </RouterLink>
        <StatusTag :tone="TONES[backfill.state]">{{ t(`launches.states.${backfill.state}`) }}</StatusTag>
        <span class="muted">{{ t("launches.backfill.summary", { ...backfill, done }) }}</span>
      </div>
      <el-button v-if="backfill.state === 'running' && can('editor')" link type="danger" @click="cancel.run()">
        {{ t("launches.backfill.cancel") }}
      </el-button>
      <el-button v-else-if="mayGoOn && can('editor')" @click="goOn.run()">{{ t("launches.backfill.goOn") }}</el-button>
    </div>
    <ShareBar :share="done / Math.max(backfill.total, 1)" :label="t('launches.progress')" />
  </div>
</template>

<style scoped>
.backfill {
  display: grid;
  gap: 10px;
}
</style>
