import { ElMessage, ElMessageBox } from "element-plus";
import { onScopeDispose, ref, shallowRef } from "vue";
import { onBeforeRouteLeave } from "vue-router";
import { errorText } from "./errors";
import { t } from "./i18n";

export function notify(message: string): void {
  ElMessage({ type: "success", message, plain: true, grouping: true });
}

export function notifyError(error: unknown): void {
  ElMessage({ type: "error", message: errorText(error), plain: true, grouping: true, showClose: true, duration: 8000 });
}

export interface Question {
  title: string;
  message: string;
  /** The words on the button that goes ahead, such as "Delete". */
  action: string;
  danger?: boolean;
}

export async function confirm({ title, message, action, danger }: Question): Promise<boolean> {
  const answer = ElMessageBox.confirm(message, title, {
    confirmButtonText: action,
    cancelButtonText: t("shared.cancel"),
    confirmButtonClass: danger ? "el-button--danger" : "",
    showClose: false,
  });
  return answer.then(
    () => true,
    () => false,
  );
}

/**
 * Wraps what a button does, so that it cannot run twice at once. `run` says whether it succeeded.
 * A failure pops up, or with `inline` is only kept in `error`, for an <ErrorNote> in the form.
 */
export function useAction<Inputs extends unknown[]>(work: (...inputs: Inputs) => unknown, { inline = false } = {}) {
  const busy = ref(false);
  const error = shallowRef<unknown>();

  async function run(...inputs: Inputs): Promise<boolean> {
    if (busy.value) return false;
    busy.value = true;
    error.value = undefined;
    try {
      await work(...inputs);
      return true;
    } catch (failure) {
      error.value = failure;
      if (!inline) notifyError(failure);
      return false;
    } finally {
      busy.value = false;
    }
  }
  return { run, busy, error };
}

/** Asks before the page is left or closed while `isUnsaved`. */
export function useLeaveGuard(isUnsaved: () => boolean): void {
  const hold = (event: BeforeUnloadEvent) => isUnsaved() && event.preventDefault();
  addEventListener("beforeunload", hold);
  onScopeDispose(() => removeEventListener("beforeunload", hold));
  onBeforeRouteLeave(
    () =>
      !isUnsaved() ||
      confirm({
        title: t("shared.unsaved.title"),
        message: t("shared.unsaved.message"),
        action: t("shared.unsaved.action"),
        danger: true,
      }),
  );
}
