<script setup lang="ts">
import { nextTick, ref, shallowRef, useTemplateRef, watch } from "vue";
import { api, ok, type Schema } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { timeParts } from "@/shared/format";
import { t } from "@/shared/i18n";
import { usePolling } from "@/shared/load";

const MOST_LINES = 2000;
const props = defineProps<{ id: number; isLive: boolean }>();

const lines = shallowRef<Schema<"LogLine">[]>([]);
const isCut = ref(false);
const error = shallowRef<unknown>();
const box = useTemplateRef("box");
let next: number | undefined;
let reading = Promise.resolve();

async function readOn(): Promise<void> {
  const params = { path: { id: props.id }, query: { from: next } };
  const page = await ok(api.GET("/api/launches/{id}/log", { params }));
  const follows = !box.value || box.value.scrollHeight - box.value.scrollTop - box.value.clientHeight < 24;
  const all = page.has_gap || next === undefined ? page.lines : [...lines.value, ...page.lines];
  isCut.value ||= page.has_gap || all.length > MOST_LINES;
  lines.value = all.slice(-MOST_LINES);
  // A log that grows faster than it is read is followed at its end.
  next = page.has_more ? undefined : page.next;
  await nextTick();
  if (follows) box.value?.scrollTo({ top: box.value.scrollHeight });
  if (page.has_more && !props.isLive) await readOn();
}

function refresh(): Promise<void> {
  return (reading = reading.then(readOn).then(
    () => (error.value = undefined),
    (failure: unknown) => void (error.value = failure),
  ));
}

watch(() => props.isLive, refresh, { immediate: true });
usePolling(refresh, () => props.isLive && 1000);
</script>

<template>
  <ErrorNote :error="error" />
  <div ref="box" class="log mono" role="log" aria-live="off" tabindex="0" :aria-label="t('launches.log.title')">
    <div v-if="isCut" class="muted">
      {{ t("launches.log.cut") }} <a :href="`/api/launches/${id}/log.txt`" download>{{ t("launches.log.all") }}</a>
    </div>
    <div v-for="(line, index) in lines" :key="index" class="line">
      <time class="muted" :datetime="line.time">{{ timeParts(line.time).time }}</time>
      <span>{{ line.text }}</span>
    </div>
    <div v-if="!lines.length" class="muted">{{ t("launches.log.empty") }}</div>
  </div>
</template>

<style scoped>
.log {
  max-height: 340px;
  padding: 10px 12px;
  overflow: auto;
  border-radius: 6px;
  font-size: 12px;
  background: var(--sunken);
}
.line {
  display: flex;
  gap: 12px;
  white-space: pre;
}
</style>
