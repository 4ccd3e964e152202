// What the palette offers.
import { computed, type ComputedRef, type Ref } from "vue";
import { t } from "@/shared/i18n";
import type { NewNode } from "./model/edits";
import type { Kind } from "./model/graph";
import type { Json } from "./model/json";
import { datasourcesFor, mayUse, purposeOf, resources, traitsOf } from "./resources";
import type { Entry } from "./types";
import * as words from "./words";

export interface Offer {
  key: string;
  node: NewNode;
  title: string;
  summary: string;
  /** What it is called in any language, in small letters. */
  names: string[];
}

export interface Group {
  title: string;
  offers: Offer[];
}

const ENDPOINT_KINDS = ["source", "target", "dirty"] as const;

function offer(kind: Kind, name: string, value: Json, title?: string): Offer {
  const node = { kind, value, ...traitsOf(kind, value) };
  title ??= words.kindTitle(node);
  const names = [title, name, ...(words.known(node)?.slice(0, 2) ?? [])].map((each) => each.toLowerCase());
  return { key: `${kind}:${name}`, node, title, summary: words.summary(node), names };
}

function endpoints(withEachDatasource: boolean): Offer[] {
  return ENDPOINT_KINDS.flatMap((kind) => {
    const usable = datasourcesFor(purposeOf(kind));
    const blank = offer(kind, kind, { datasource: usable.length === 1 ? usable[0].name : "" });
    const named = usable.map(({ name }) =>
      offer(kind, `${name} ${kind}`, { datasource: name }, t("canvas.titled", { title: blank.title, gist: name })),
    );
    return withEachDatasource ? [blank, ...named] : [blank];
  });
}

function everyGroup(isSearching: boolean): Group[] {
  const { catalog } = resources.value;
  const offers = (kind: Kind, entries: Entry[]) =>
    entries.filter(mayUse).map(({ name }) => offer(kind, name, { name }));
  const isFork = ({ node }: Offer) => node.takesSide || node.branches;
  const ofPack = (pack: string) =>
    offers(
      "rule",
      catalog.rules.filter((entry) => (entry.name.includes(".") ? entry.pack : "core") === pack),
    );
  const packs = new Set(catalog.rules.filter((entry) => entry.name.includes(".")).map((entry) => entry.pack));
  return [
    { title: t("canvas.palette.endpoints"), offers: endpoints(isSearching) },
    { title: words.packTitle("core"), offers: ofPack("core").filter((each) => !isFork(each)) },
    { title: t("canvas.palette.forks"), offers: ofPack("core").filter(isFork) },
    { title: t("canvas.palette.checks"), offers: offers("check", catalog.checks) },
    ...[...packs].map((pack) => ({ title: words.packTitle(pack), offers: ofPack(pack) })),
  ];
}

/** Lower is nearer, and -1 is no match. */
function nearness({ names, summary }: Offer, sought: string): number {
  const tests = [
    names.includes(sought),
    names.some((name) => name.startsWith(sought)),
    names.some((name) => name.includes(sought)),
    summary.toLowerCase().includes(sought),
  ];
  return tests.indexOf(true);
}

/** In a search the nearest comes first, since Enter adds it. */
export function useOffers(search: Ref<string>): ComputedRef<Group[]> {
  return computed(() => {
    const sought = search.value.trim().toLowerCase();
    const rank = (each: Offer) => (sought ? nearness(each, sought) : 0);
    return everyGroup(sought !== "")
      .map((group) => ({
        ...group,
        offers: group.offers.filter((each) => rank(each) >= 0).sort((a, b) => rank(a) - rank(b)),
      }))
      .filter((group) => group.offers.length > 0)
      .sort((a, b) => rank(a.offers[0]) - rank(b.offers[0]));
  });
}
