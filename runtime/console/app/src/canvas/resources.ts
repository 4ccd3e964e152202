// What a job can be made of: the catalog of rules and checks, and what an admin has registered.
import { shallowRef } from "vue";
import { api, ok } from "@/shared/api";
import { can } from "@/shared/session";
import type { NewNode } from "./model/edits";
import type { Kind, Traits } from "./model/graph";
import { asObject, asText, isObject, member, type Json } from "./model/json";
import type { Catalog, Datasource, DatasourceKind, EndpointOption, Entry } from "./types";

export type Purpose = "read" | "write";

export interface Resources {
  catalog: Catalog;
  datasources: Datasource[];
  kinds: DatasourceKind[];
  dictionaries: string[];
  channels: string[];
}

export const resources = shallowRef<Resources>({
  catalog: { rules: [], checks: [], problems: [] },
  datasources: [],
  kinds: [],
  dictionaries: [],
  channels: [],
});

async function everyPage<Item>(page: (offset: number) => Promise<{ data?: { items: Item[]; total: number } }>) {
  const all: Item[] = [];
  for (;;) {
    const { items, total } = await ok(page(all.length));
    all.push(...items);
    if (items.length === 0 || all.length >= total) return all;
  }
}

export async function loadResources(): Promise<Resources> {
  const from = (offset: number) => ({ params: { query: { limit: 500, offset } } });
  const names = (items: { name: string }[]) => items.map((item) => item.name);
  const [catalog, datasources, kinds, dictionaries, channels] = await Promise.all([
    ok(api.GET("/api/catalog")),
    everyPage((offset) => api.GET("/api/datasources", from(offset))),
    ok(api.GET("/api/datasource-kinds")),
    everyPage((offset) => api.GET("/api/dictionaries", from(offset))).then(names),
    everyPage((offset) => api.GET("/api/channels", from(offset))).then(names),
  ]);
  return (resources.value = { catalog, datasources, kinds: kinds.items, dictionaries, channels });
}

export const isEndpoint = (kind: Kind): boolean => kind !== "rule" && kind !== "check";
export const purposeOf = (kind: Kind): Purpose => (kind === "source" ? "read" : "write");

export function entryOf({ kind, value }: NewNode): Entry | undefined {
  const { rules, checks } = resources.value.catalog;
  const entries = kind === "rule" ? rules : kind === "check" ? checks : [];
  return entries.find((entry) => entry.name === asObject(value).name);
}

export function traitsOf(kind: Kind, value: Json): Traits {
  const has = (name: string, type: string) =>
    entryOf({ kind, value })?.options.some((option) => option.name === name && option.type === type) ?? false;
  return { takesSide: has("with", "endpoint"), branches: has("routes", "routes") };
}

export const datasourcesFor = (purpose: Purpose): Datasource[] =>
  resources.value.datasources.filter((each) => (purpose === "read" ? each.can_read : each.can_write));

export const datasourceOf = (endpoint: Json | undefined): Datasource | undefined =>
  resources.value.datasources.find((each) => each.name === asObject(endpoint).datasource);

export function optionsOf(endpoint: Json | undefined, purpose: Purpose): EndpointOption[] {
  const datasource = datasourceOf(endpoint);
  const options = resources.value.kinds.find((each) => each.kind === datasource?.kind)?.[purpose] ?? [];
  return options.filter((option) => option.name !== "sql" || datasource?.allows_sql);
}

/** One that is written out, which only an admin may do, and not picked from what is registered. */
export const isLiteral = (endpoint: Json | undefined): boolean =>
  isObject(endpoint) ? !("datasource" in endpoint || "dictionary" in endpoint) : Boolean(endpoint);

export const mayUse = (what: { admin_only: boolean } | undefined): boolean => !what?.admin_only || can("admin");

/** Only an admin may change it, or take it out of the job. */
export const isLocked = (node: NewNode): boolean =>
  !can("admin") && (isEndpoint(node.kind) ? isLiteral(node.value) : !mayUse(entryOf(node)));

/** What a declaration cannot say: one of these options is needed. The rarer ones are not asked for, but do too. */
const EITHER = new Map([
  ["rule lookup", { usual: ["map", "from"], rarer: [] }],
  ["rule join", { usual: ["on"], rarer: ["joinKey", "mappings", "config"] }],
  ...["rule range", "rule length", "check range", "check row_count"].map(
    (name): [string, { usual: string[]; rarer: string[] }] => [name, { usual: ["min", "max"], rarer: [] }],
  ),
]);

/** What a node must be given before it can be tried: for each need, the keys of which any one meets it. */
export function missingFrom(node: NewNode): string[][] {
  const lacks = (key: string) => member(asObject(node.value), key) == null;
  if (!isEndpoint(node.kind)) {
    const needed = entryOf(node)?.options.filter((option) => option.required && lacks(option.name)) ?? [];
    const needs = needed.filter(({ name }) => !(node.takesSide && name === "with")).map(({ name }) => [name]);
    const either = EITHER.get(`${node.kind} ${entryOf(node)?.name}`);
    return either && [...either.usual, ...either.rarer].every(lacks) ? [...needs, either.usual] : needs;
  }
  if (isLiteral(node.value) || asObject(node.value).dictionary) return [];
  if (!asText(asObject(node.value).datasource)) return [["datasource"]];
  const options = optionsOf(node.value, purposeOf(node.kind));
  const isNeeded = (option: EndpointOption) =>
    (option.required || (option.browse && lacks("sql"))) && lacks(option.name);
  return options.filter(isNeeded).map((option) => [option.name]);
}
