import { computed, ref } from "vue";
import type { PagedLoad } from "@/shared/load";

/** A list that is all at hand, in the form that <PagedTable> takes. */
export function pagesOf<Item>(items: () => Item[], size = 10): PagedLoad<Item> {
  const asked = ref(1);
  const page = computed({
    get: () => Math.max(1, Math.min(asked.value, Math.ceil(items().length / size))),
    set: (number) => (asked.value = number),
  });
  const data = computed(() => ({
    items: items().slice((page.value - 1) * size, page.value * size),
    total: items().length,
  }));
  return { data, page, size, error: ref(), loading: ref(false), reload: () => Promise.resolve() };
}
