// Saves the editor's job as versions, and follows those that arrive from elsewhere.
import { ref, watch } from "vue";
import type { Editor } from "@/canvas/editor";
import { api, ApiError, ok } from "@/shared/api";
import type { CurrentJob } from "./current";

export function useSaving({ job, reload }: CurrentJob, editor: Editor) {
  /** The version that the edit started from. */
  const base = ref(job.value.latest_version);
  const hasConflict = ref(false);

  function takeLatest(): void {
    editor.load(job.value.document);
    base.value = job.value.latest_version;
  }

  /** False if someone else has saved since; the edit then stays as it is. */
  async function save(onTopOf = base.value): Promise<boolean> {
    const [sent, document] = [editor.written.value.document, editor.text.value];
    try {
      const body = { base_version: onTopOf, document };
      const saved = await ok(api.POST("/api/jobs/{id}/versions", { params: { path: { id: job.value.id } }, body }));
      [base.value, editor.saved.value, job.value] = [saved.latest_version, sent, saved];
      hasConflict.value = false;
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "version_conflict")) throw error;
      await reload();
      hasConflict.value = true;
    }
    return !hasConflict.value;
  }

  watch(
    () => job.value.latest_version,
    (latest) => latest !== base.value && !editor.isUnsaved.value && takeLatest(),
  );
  return { base, hasConflict, save, takeLatest };
}
