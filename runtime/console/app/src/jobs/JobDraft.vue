<script setup lang="ts">
import { computed, onScopeDispose, ref } from "vue";
import { onBeforeRouteUpdate } from "vue-router";
import { provideEditor } from "@/canvas/editor";
import JobEditor from "@/canvas/JobEditor.vue";
import { confirm, useAction, useLeaveGuard } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";
import { useBench } from "@/trial/bench";
import TrialPanel from "@/trial/TrialPanel.vue";
import ApprovalChoice from "./ApprovalChoice.vue";
import ConflictDialog from "./ConflictDialog.vue";
import { useCurrentJob } from "./current";
import PublishDialog from "./PublishDialog.vue";
import { useSaving } from "./saving";

const props = defineProps<{ isInFront: boolean }>();
const current = useCurrentJob();
const { job } = current;
const isReadonly = computed(() => !can(job.value.is_script ? "admin" : "editor") || job.value.state === "archived");
const editor = provideEditor(job.value.document, isReadonly);
const { isUnsaved } = editor;
const bench = useBench(() => job.value, editor);
const { base, hasConflict, save, takeLatest } = useSaving(current, editor);
const isPublishing = ref(false);
useLeaveGuard(() => isUnsaved.value);
onBeforeRouteUpdate((to, from) => {
  if (to.params.id === from.params.id || !isUnsaved.value) return true;
  const [title, message, action] = ["title", "message", "action"].map((key) => t(`shared.unsaved.${key}`));
  return confirm({ title, message, action, danger: true });
});

const saving = useAction(save);
const publishing = useAction(async () => {
  isPublishing.value = !isUnsaved.value || (await save());
});

/** A text box has an undo of its own. */
function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (!(event.ctrlKey || event.metaKey) || !props.isInFront || isReadonly.value || target.closest(".el-overlay"))
    return;
  const key = event.key.toLowerCase();
  if (key === "s") void (isUnsaved.value && saving.run());
  else if (target.closest("input, textarea, [contenteditable]")) return;
  else if (key === "y" || (key === "z" && event.shiftKey)) editor.redo();
  else if (key === "z") editor.undo();
  else return;
  event.preventDefault();
}
addEventListener("keydown", onKey);
onScopeDispose(() => removeEventListener("keydown", onKey));
</script>

<template>
  <Teleport defer to="#job-actions">
    <span class="standing" :class="isUnsaved ? 'unsaved' : 'muted'" role="status">
      {{ isUnsaved ? t("jobs.unsaved") : t(isReadonly ? "jobs.readonly" : "jobs.version", { version: base }) }}
    </span>
    <el-button v-if="!isReadonly" :disabled="!isUnsaved" :loading="saving.busy.value" @click="saving.run()">{{
      t("shared.save")
    }}</el-button>
    <el-button
      v-if="can('editor') && job.state !== 'archived'"
      type="primary"
      :disabled="!isUnsaved && base === job.published_version"
      :loading="publishing.busy.value"
      @click="publishing.run()"
    >
      {{ t("jobs.publish.button") }}
    </el-button>
  </Teleport>
  <JobEditor :params="bench.paramNames.value">
    <template #settings><ApprovalChoice /></template>
    <template v-if="can('editor') && job.state !== 'archived'" #below><TrialPanel :bench="bench" /></template>
  </JobEditor>
  <ConflictDialog
    v-model="hasConflict"
    :base="base"
    :is-saving="saving.busy.value"
    @keep-mine="saving.run(job.latest_version)"
    @take-theirs="takeLatest"
  />
  <PublishDialog
    v-if="isPublishing"
    :version="base"
    :tried-on="{ step: bench.step.value, sample: bench.sample.value }"
    :values="bench.terms.value.params"
    :checked-on="bench.checkedOn.value"
    @closed="isPublishing = false"
  />
</template>

<style scoped>
.standing {
  margin-right: 4px;
  font-size: 13px;
}
.unsaved {
  color: var(--warn);
}
</style>
