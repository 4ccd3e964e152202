<script setup lang="ts">
import { computed, shallowRef, watch } from "vue";
import { api, ok, type Schema } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { useLoad, usePolling } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import ReplayOutcome from "./ReplayOutcome.vue";

const props = defineProps<{ job: string; run?: string }>();
const emit = defineEmits<{ close: []; ended: [] }>();

const which = { job: props.job, run: props.run };
const preview = useLoad(() => ok(api.POST("/api/dirty/preview", { body: which })));
const replay = shallowRef<Schema<"Replay">>();
const isUnderWay = computed(() => replay.value?.state === "queued" || replay.value?.state === "running");

const start = useAction(
  async () => {
    const body = { ...which, version: preview.data.value?.version };
    replay.value = await ok(api.POST("/api/dirty/replays", { body }));
  },
  { inline: true },
);
const follow = useAction(
  async (id: number) => (replay.value = await ok(api.GET("/api/dirty/replays/{id}", { params: { path: { id } } }))),
  { inline: true },
);
usePolling(
  () => replay.value && follow.run(replay.value.id),
  () => isUnderWay.value && 400,
);
watch(isUnderWay, (now) => now || emit("ended"));
</script>

<template>
  <el-dialog
    model-value
    :title="t(run ? 'dirty.replay.title_run' : 'dirty.replay.title', which)"
    width="720px"
    :close-on-click-modal="false"
    align-center
    append-to-body
    @close="emit('close')"
  >
    <div v-if="replay" class="stack">
      <p role="status">
        {{ t(`dirty.replay.states.${replay.state}`) }}
        <RouterLink :to="`/activity/${replay.id}`">{{ t("dirty.replay.log") }}</RouterLink>
      </p>
      <el-skeleton v-if="isUnderWay" :rows="2" animated />
      <ReplayOutcome v-else-if="replay.outcome" :outcome="replay.outcome" tense="did" />
      <ErrorNote v-else :error="replay.error" />
      <ErrorNote :error="follow.error.value" />
    </div>
    <div v-else class="stack">
      <p v-if="preview.data.value">{{ t("dirty.replay.previewed", { version: preview.data.value.version }) }}</p>
      <p v-else-if="!preview.error.value">{{ t("dirty.replay.previewing") }}</p>
      <LoadState v-slot="{ data }" :load="preview"><ReplayOutcome :outcome="data" tense="would" /></LoadState>
      <ErrorNote :error="start.error.value" />
    </div>
    <template #footer>
      <el-button @click="emit('close')">{{ t(replay ? "shared.close" : "shared.cancel") }}</el-button>
      <el-button
        v-if="!replay"
        type="primary"
        :disabled="!preview.data.value?.judged"
        :loading="start.busy.value"
        @click="start.run()"
      >
        {{ t("dirty.replay.start") }}
      </el-button>
    </template>
  </el-dialog>
</template>

<style scoped>
p {
  margin: 0;
}
</style>
