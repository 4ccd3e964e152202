import { computed } from "vue";
import { useRoute, useRouter } from "vue-router";
import { browserZone } from "@/shared/format";
import { can } from "@/shared/session";

export const FACETS = ["job", "run", "step", "day", "rule", "field", "reason"] as const;
export type Facet = (typeof FACETS)[number];
export type Filter = Partial<Record<Facet | "text" | "zone", string>>;

/** The filter is in the address, so that it can be linked to. The text is not, since it may be personal. */
export function useFilter(job: () => string | undefined, text: () => string) {
  const route = useRoute();
  const router = useRouter();

  const filter = computed(() => {
    const found: Filter = {};
    for (const name of [...FACETS, "zone"] as const) {
      const value = route.query[name];
      if (typeof value === "string" && (value !== "" || name === "field")) found[name] = value;
    }
    if (text() && can("editor")) found.text = text();
    return { zone: browserZone, ...found, job: job() ?? found.job };
  });

  const choose = (facet: Facet, value?: string) => router.push({ query: { ...route.query, [facet]: value } });
  const clear = () => router.push({ query: {} });
  return { filter, choose, clear };
}
