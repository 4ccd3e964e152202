import { onScopeDispose, ref, shallowRef, watch } from "vue";

const PAUSE = 300;

/**
 * Asks again whenever `key` changes and has then stood still for a moment; never while it is undefined.
 * One question is out at a time, since each costs the server a process, and an answer that comes too late is dropped.
 */
export function useFollowing<Reply>(
  key: () => string | undefined,
  ask: () => Promise<Reply>,
  take: (reply: Reply | undefined) => void,
  pause = PAUSE,
) {
  const isBehind = ref(false);
  const error = shallowRef<unknown>();
  let turn = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let asking = Promise.resolve();

  async function askFor(own: number): Promise<void> {
    if (own !== turn) return;
    const [outcome] = await Promise.allSettled([ask()]);
    if (own !== turn) return;
    error.value = outcome.status === "rejected" ? outcome.reason : undefined;
    if (outcome.status === "fulfilled") take(outcome.value);
    isBehind.value = false;
  }

  function refresh(wait = 0): void {
    const own = ++turn;
    clearTimeout(timer);
    isBehind.value = key() !== undefined;
    if (isBehind.value) {
      timer = setTimeout(() => (asking = asking.then(() => askFor(own))), wait);
    } else {
      error.value = undefined;
      take(undefined);
    }
  }

  watch(key, (_, before) => refresh(before === undefined ? 0 : pause), { immediate: true });
  onScopeDispose(() => {
    turn++;
    clearTimeout(timer);
  });
  return { isBehind, error, refresh: () => refresh() };
}
