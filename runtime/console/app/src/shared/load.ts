import { computed, onScopeDispose, ref, shallowRef, watchEffect, type Ref } from "vue";

export interface Load<Data> {
  /** The latest reply. It stays while the next one loads. */
  data: Ref<Data | undefined>;
  error: Ref<unknown>;
  loading: Ref<boolean>;
  reload: () => Promise<void>;
}

export interface LoadOptions<Data> {
  /** Milliseconds between quiet reloads. A function may give false to stop, as when a run has ended. */
  every?: number | ((data: Data | undefined) => number | false);
}

/** Loads now, and again when a reactive value changes that `fetcher` reads before its first await. */
export function useLoad<Data>(fetcher: () => Promise<Data>, { every }: LoadOptions<Data> = {}): Load<Data> {
  const data = shallowRef<Data>();
  const error = shallowRef<unknown>();
  const loading = ref(false);
  let latest = 0;

  async function load(quietly: boolean): Promise<void> {
    const turn = ++latest;
    if (!quietly) loading.value = true;
    try {
      const reply = await fetcher();
      if (turn !== latest) return;
      data.value = reply;
      error.value = undefined;
    } catch (failure) {
      if (turn !== latest) return;
      error.value = failure;
    }
    loading.value = false;
  }

  watchEffect(() => void load(false));
  if (every) {
    usePolling(
      () => (loading.value ? undefined : load(true)),
      () => (typeof every === "number" ? every : every(data.value)),
    );
  }
  return { data, error, loading, reload: () => load(false) };
}

/** Repeats `work`, never overlapping it, while the tab is in view and `interval` gives milliseconds. */
export function usePolling(work: () => unknown, interval: () => number | false): void {
  const pause = computed(interval);
  const isHidden = ref(document.hidden);
  const isWorking = ref(false);

  async function run(): Promise<void> {
    isWorking.value = true;
    try {
      await work();
    } finally {
      isWorking.value = false;
    }
  }

  function noteVisibility(): void {
    isHidden.value = document.hidden;
    if (!document.hidden && pause.value && !isWorking.value) void run();
  }

  watchEffect((onCleanup) => {
    if (isHidden.value || isWorking.value || !pause.value) return;
    const timer = setTimeout(run, pause.value);
    onCleanup(() => clearTimeout(timer));
  });
  document.addEventListener("visibilitychange", noteVisibility);
  onScopeDispose(() => document.removeEventListener("visibilitychange", noteVisibility));
}

export interface Page<Item> {
  items: Item[];
  total: number;
}

export interface PagedLoad<Item> extends Load<Page<Item>> {
  page: Ref<number>;
  size: number;
}

export interface PageOptions<Item> extends LoadOptions<Page<Item>> {
  size?: number;
  /** What the list is filtered by. When that changes, it goes back to its first page. */
  filters?: () => unknown;
}

export function usePages<Item>(
  fetcher: (paging: { limit: number; offset: number }) => Promise<Page<Item>>,
  { size = 25, filters, every }: PageOptions<Item> = {},
): PagedLoad<Item> {
  const filter = computed(() => JSON.stringify(filters?.()));
  const chosen = ref({ filter: filter.value, page: 1 });
  const page = computed({
    get: () => (chosen.value.filter === filter.value ? chosen.value.page : 1),
    set: (number) => (chosen.value = { filter: filter.value, page: number }),
  });
  return { ...useLoad(() => fetcher({ limit: size, offset: (page.value - 1) * size }), { every }), page, size };
}
