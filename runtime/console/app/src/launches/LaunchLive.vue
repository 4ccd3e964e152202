<script setup lang="ts">
import { computed, watch } from "vue";
import { useRouter } from "vue-router";
import { api, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import { reword } from "@/shared/reword";
import { can } from "@/shared/session";
import { isActive, originOf, reasonOf, type Launch } from "./launch";
import LaunchActions from "./LaunchActions.vue";
import LaunchFigures from "./LaunchFigures.vue";
import LaunchLog from "./LaunchLog.vue";
import LaunchStatus from "./LaunchStatus.vue";

/** A launch as it goes, by its id or its run's. It shows nothing for a run that the console did not start. */
const props = defineProps<{ launch?: number; run?: string }>();
const emit = defineEmits<{ ended: [launch: Launch]; loaded: [launch: Launch] }>();
const router = useRouter();

async function find(): Promise<Launch | null> {
  if (props.launch !== undefined) return ok(api.GET("/api/launches/{id}", { params: { path: { id: props.launch } } }));
  const found = await ok(api.GET("/api/launches", { params: { query: { run: props.run, limit: 1 } } }));
  return found.items.at(0) ?? null;
}

const load = useLoad(find, { every: (launch) => !!launch && isActive(launch) && 500 });
const shown = load.data;
// A run's own page has its final figures and its error.
const tellsAll = computed(() => props.run === undefined || (!!shown.value && isActive(shown.value)));

watch(shown, (now, before) => {
  if (!now) return;
  emit("loaded", now);
  if (!isActive(now) && (before?.id === now.id ? isActive(before) : props.run === undefined)) emit("ended", now);
});
</script>

<template>
  <ErrorNote :error="load.error.value" />
  <section v-if="shown" class="card stack" :aria-label="t('launches.progress')">
    <div class="row spread">
      <div class="row" role="status">
        <LaunchStatus :launch="shown" />
        <span class="muted">
          {{ originOf(shown) }}
          <template v-if="shown.version"> · {{ t("launches.version", { version: shown.version }) }}</template>
          <template v-if="shown.cancelled_by"> · {{ t("launches.stoppedBy", { by: shown.cancelled_by }) }}</template>
        </span>
      </div>
      <LaunchActions :launch="shown" @changed="load.reload()" @queued="router.push(`/activity/${$event.id}`)" />
    </div>
    <p v-if="shown.state === 'queued'" class="muted">{{ t("launches.waiting") }}</p>
    <div v-if="reasonOf(shown) || (shown.error && tellsAll)" class="trouble" :class="shown.state">
      <p v-if="reasonOf(shown)">{{ reasonOf(shown) }}</p>
      <p v-if="shown.error" class="mono">{{ reword(shown.error) }}</p>
    </div>
    <template v-if="shown.started_at">
      <LaunchFigures v-if="tellsAll" :launch="shown" />
      <LaunchLog v-if="can('editor')" :id="shown.id" :key="shown.id" :is-live="isActive(shown)" />
    </template>
  </section>
</template>

<style scoped>
p {
  margin: 0;
}
.trouble {
  padding: 10px 12px;
  border-radius: 6px;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
  background: var(--warn-soft);
}
.trouble:is(.failed, .killed) {
  background: var(--bad-soft);
}
</style>
