<script setup lang="ts">
import { Refresh, Share } from "@element-plus/icons-vue";
import { computed, ref, watch } from "vue";
import { recordedName } from "@/canvas/words/recorded";
import { api, ApiError, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { useAction } from "@/shared/feedback";
import { formatTime } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import { reword } from "@/shared/reword";
import { can } from "@/shared/session";
import { pathThrough } from "./graph";
import { fieldGraph, fieldId, lastPart } from "./layouts";
import LineageFrame from "./LineageFrame.vue";

const props = defineProps<{ job: { id: number } }>();

const params = computed(() => ({ path: { id: props.job.id } }));
const load = useLoad(() =>
  ok(api.GET("/api/jobs/{id}/lineage", { params: params.value })).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === "job_unpublished") return null;
    throw error;
  }),
);
const retrace = useAction(async () => {
  load.data.value = await ok(api.POST("/api/jobs/{id}/lineage", { params: params.value }));
});

function word({ action, name, detail, doubt }: Schema<"LineagePassage">) {
  const isPlace = action === "step" || action === "lookup";
  const said = detail && t(`lineage.passages.${action}`, { detail: isPlace ? lastPart(reword(detail)) : detail });
  return { label: action === "step" ? t("runs.step", { name }) : recordedName(name), detail: doubt ?? said };
}

function nameOf({ target, step, route }: Schema<"LineageOutput">): string {
  const parts = [step && t("runs.step", { name: step }), route && t("lineage.passages.route", { detail: route })];
  return [...parts, target ?? t("lineage.cleanRows")].filter(Boolean).join(" · ");
}

const outputs = computed(() => load.data.value?.outputs ?? []);
const place = ref<number>();
const output = computed(() => outputs.value.at(place.value ?? -1));
const chosen = ref<string>();
watch(output, () => (chosen.value = undefined));

const graph = computed(() => output.value && fieldGraph(output.value, word));
const choices = computed(() => output.value?.fields.map(({ name }, at) => ({ id: fieldId(at), label: name })) ?? []);

const sentences = computed(() => {
  if (!chosen.value || !graph.value || !output.value) return [];
  const lit = pathThrough(chosen.value, graph.value.edges);
  return output.value.fields
    .filter((_, at) => lit.has(fieldId(at)))
    .flatMap(({ name, threads }) =>
      threads.map(({ source, field, through }) => {
        const start = source ? t("lineage.fieldOf", { field, source }) : t("lineage.made");
        const stops = through.map(word).map(({ label, detail }) => (detail ? `${label} (${detail})` : label));
        return [start, ...stops, name].join(" → ");
      }),
    );
});
</script>

<template>
  <div class="stack">
    <LoadState v-slot="{ data }" :load="load">
      <template v-if="data">
        <div class="row spread">
          <el-select
            v-if="outputs.length > 1"
            class="output"
            :model-value="place ?? outputs.length - 1"
            :aria-label="t('runs.target')"
            @update:model-value="place = $event"
          >
            <el-option v-for="(each, at) in outputs" :key="at" :value="at" :label="nameOf(each)" />
          </el-select>
          <h2 v-else class="target">{{ output && t("lineage.fieldsOf", { target: lastPart(nameOf(output)) }) }}</h2>
          <div class="row">
            <span class="muted">{{
              t("lineage.traced", { version: data.version, at: formatTime(data.traced_at) })
            }}</span>
            <el-button v-if="can('editor')" :icon="Refresh" :loading="retrace.busy.value" @click="retrace.run()">
              {{ t("lineage.retrace") }}
            </el-button>
          </div>
        </div>
        <div v-if="data.notes.length" class="notes">
          <strong>{{ t(data.is_partial ? "lineage.partial" : "lineage.notes") }}</strong>
          <p v-for="note in data.notes" :key="note">{{ note }}</p>
        </div>
        <LineageFrame
          v-if="graph"
          v-model="chosen"
          :graph="graph"
          :choices="choices"
          :title="t('lineage.fields')"
          :hint="t('lineage.chooseField')"
        >
          <p v-for="(sentence, at) in sentences" :key="at">{{ sentence }}</p>
        </LineageFrame>
        <p v-if="output?.has_extras" class="hint">{{ t("lineage.extras") }}</p>
      </template>
      <div v-else class="card">
        <EmptyState :icon="Share" :title="t('lineage.unpublished')" :hint="t('lineage.unpublishedHint')" />
      </div>
    </LoadState>
  </div>
</template>

<style scoped>
.output {
  width: 420px;
}
.notes {
  padding: 10px 16px;
  border-radius: var(--radius);
  overflow-wrap: anywhere;
  color: var(--warn);
  background: var(--warn-soft);
}
.notes p {
  margin: 0;
}
</style>
