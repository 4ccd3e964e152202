<script setup lang="ts">
import { computed, ref } from "vue";
import { problemText, type Note } from "@/canvas/findings";
import NoteList from "@/canvas/inspector/NoteList.vue";
import { asList, asObject, parse } from "@/canvas/model/json";
import { api, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { notify, useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import { can } from "@/shared/session";
import VersionEffect, { type Terms } from "@/trial/VersionEffect.vue";
import { useCurrentJob } from "./current";
import VersionChanges from "./VersionChanges.vue";

/** The last three are as the design's own trial and validation have them. */
const props = defineProps<{
  version: number;
  isRollback?: boolean;
  triedOn?: Terms;
  values?: Record<string, string>;
  checkedOn?: { sample?: number; params: Record<string, string> };
}>();
const emit = defineEmits<{ closed: [] }>();
const { job, reload } = useCurrentJob();
const params = { path: { id: job.value.id } };
const running = job.value.published_version;
const needsApproval = job.value.needs_approval && !can("admin");
const [open, note] = [ref(true), ref("")];
const verb = props.isRollback ? "rollback" : "publish";

const stored = ok(
  api.GET("/api/jobs/{id}/versions/{version}", { params: { path: { ...params.path, version: props.version } } }),
);
const { values, checkedOn } = props;
const validation = useLoad(async () =>
  ok(api.POST("/api/jobs/{id}/validation", { params, body: { document: (await stored).document, ...checkedOn } })),
);
const tryIt = (terms: Terms, document: string) =>
  ok(api.POST("/api/jobs/{id}/trial", { params, body: { document, ...terms, params: values, compare: true } }));

const loose = useLoad(async () => {
  const { layout } = asObject(parse((await stored).document));
  return asList(asObject(asObject(layout).loose).nodes).length;
});

const notes = computed((): Note[] => {
  const count = loose.data.value ?? 0;
  const problems = validation.data.value?.problems ?? [];
  const own: Note[] = count > 0 ? [{ level: "warning", text: t("jobs.publish.loose", { count }, count) }] : [];
  return [...problems.map((problem) => ({ level: problem.level, text: problemText(problem) })), ...own];
});
const isInvalid = computed(() => validation.data.value?.valid === false);

const publishing = useAction(
  async () => {
    const body = { version: props.version, note: note.value, ...checkedOn };
    const { request } = await ok(api.POST(`/api/jobs/{id}/${verb}`, { params, body }));
    await reload();
    notify(request ? t("jobs.publish.requested") : t("jobs.publish.done", { version: job.value.published_version }));
    open.value = false;
  },
  { inline: true },
);
</script>

<template>
  <el-dialog
    v-model="open"
    :title="t(`jobs.publish.title.${verb}`, { version })"
    width="760px"
    :close-on-click-modal="false"
    align-center
    append-to-body
    @closed="emit('closed')"
  >
    <div class="review scroll">
      <p v-if="isInvalid">
        <strong>{{ t("jobs.publish.invalid") }}</strong>
      </p>
      <NoteList :notes="notes" />
      <h3>{{ running === null ? t("jobs.publish.first") : t("jobs.publish.inJob", { version: running }) }}</h3>
      <div class="changes scroll" role="group" tabindex="0" :aria-label="t('jobs.publish.review')">
        <VersionChanges :job="job.id" :from="running" :to="version" />
      </div>
      <VersionEffect v-if="!isInvalid" class="effect" :job="job.id" :version="version" :first="triedOn" :ask="tryIt"
        ><h3>{{ t("jobs.publish.inRows") }}</h3></VersionEffect
      >
    </div>
    <el-form id="publish-form" label-position="top" @submit.prevent="publishing.run()">
      <el-form-item :label="t(needsApproval ? 'jobs.publish.noteToAdmin' : 'jobs.publish.note')">
        <el-input v-model="note" maxlength="2000" />
        <p class="hint">{{ t(needsApproval ? "jobs.approval.needed" : "jobs.publish.hint") }}</p>
      </el-form-item>
      <ErrorNote :error="publishing.error.value" />
    </el-form>
    <template #footer>
      <el-button @click="open = false">{{ t("shared.cancel") }}</el-button>
      <el-button
        type="primary"
        native-type="submit"
        form="publish-form"
        :disabled="isInvalid"
        :loading="publishing.busy.value"
      >
        {{ t(needsApproval ? "jobs.publish.request" : `jobs.publish.action.${verb}`) }}
      </el-button>
    </template>
  </el-dialog>
</template>

<style scoped>
.review {
  max-height: calc(100vh - 290px);
  margin-bottom: 12px;
}
.changes {
  max-height: 38vh;
  margin-top: 6px;
  padding: 0 12px;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}
.effect,
h3:not(:first-child) {
  margin-top: 14px;
}
.el-form-item {
  margin-bottom: 0;
}
</style>
