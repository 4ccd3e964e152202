import { computed, type WritableComputedRef } from "vue";
import { useRoute, useRouter } from "vue-router";

/** A page's choices, kept in its address so that it can be shared and returned to. Empty text is no choice. */
export function useChoices() {
  const route = useRoute();
  const router = useRouter();

  function choose(changes: Record<string, string | undefined>): void {
    const given = Object.entries({ ...route.query, ...changes }).filter(([, value]) => value);
    void router.replace({ query: Object.fromEntries(given) });
  }

  function choice(name: string): WritableComputedRef<string | undefined> {
    return computed({
      get: () => [route.query[name]].flat()[0] || undefined,
      set: (value) => choose({ [name]: value }),
    });
  }
  return { choice, choose };
}
