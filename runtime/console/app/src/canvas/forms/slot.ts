// One option as a form shows it, whether a rule, a data source or the job itself declares it.
import { computed, inject, provide, type ComputedRef, type InjectionKey } from "vue";
import { language, t } from "@/shared/i18n";
import type { NewNode } from "../model/edits";
import { parse, shown, type Json } from "../model/json";
import { mayUse } from "../resources";
import type { EndpointOption, Field, Option } from "../types";
import * as words from "../words";

export interface Suggestion {
  value: string;
  note?: string;
}

export interface Slot {
  key: string;
  type: string;
  label: string;
  doc?: string;
  isRequired?: boolean;
  /** What it is if it is left out. */
  fallback?: Json;
  choices?: string[];
  suggest?: (typed: string) => Suggestion[] | Promise<Suggestion[]>;
  /** It is behind "More options" until it has a value. */
  isAdvanced?: boolean;
  isLocked?: boolean;
  /** No parameter can stand for it. */
  isFixed?: boolean;
}

/** What the inputs of a form may suggest. */
export interface Surroundings {
  fields: Field[];
  otherFields: Field[];
  params: string[];
}

const KEY: InjectionKey<ComputedRef<Surroundings>> = Symbol("surroundings");
export const provideSurroundings = (get: () => Surroundings): void => provide(KEY, computed(get));
export const useSurroundings = (): ComputedRef<Surroundings> => inject(KEY) as ComputedRef<Surroundings>;

export const fieldSuggestions = (fields: Field[]): Suggestion[] =>
  fields.map(({ name, type }) => ({ value: name, note: type }));

const offering = (values: string[]) => () => values.map((value) => ({ value }));
const ZONES = ["Asia/Shanghai", "UTC", ...Intl.supportedValuesOf("timeZone")];
export const suggestZones = offering([...new Set(ZONES)]);
const TIME_FORMATS = offering(["yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd", "yyyyMMdd", "yyyy/MM/dd HH:mm:ss"]);

/** Usual values of core options that are declared as plain text. */
const SUGGESTIONS = new Map(
  Object.entries({
    "time.format": TIME_FORMATS,
    "time.formats": TIME_FORMATS,
    "cast.type": offering([
      "text",
      "integer",
      "decimal(18,2)",
      "float",
      "boolean",
      "date",
      "datetime",
      "timestamp",
      "json",
    ]),
    "join.joinAlgorithmHint": offering(["hash", "sortMerge"]),
  }),
);

/** After so many of a rule's own options, the rest are folded away. */
const MOST_IN_SIGHT = 5;
const ALWAYS_IN_SIGHT = ["join.many", "join.drop", "lookup.into", "lookup.miss"];
const NEVER_IN_SIGHT = ["join.config", "join.mappings", "join.joinKey", "lookup.key", "lookup.value"];

function typeOf(rule: string, { name, type, common }: Option): string {
  if (name.startsWith("with_") && type.startsWith("string")) return `other_${type}`;
  // A pack may mean something else by a name whose shape is known in the core.
  return type === "any" && rule.includes(".") && !common && name !== "map" ? "json" : type;
}

export function slotOfOption(node: NewNode, rule: string, option: Option, index: number): Slot {
  const { name } = option;
  const full = `${rule}.${name}`;
  const isFolded = option.common ? name !== "threshold" : index >= MOST_IN_SIGHT || NEVER_IN_SIGHT.includes(full);
  return {
    key: name,
    type: typeOf(rule, option),
    label: words.label(node, name),
    doc: words.doc(node, name, option.doc),
    isRequired: option.required,
    fallback: option.all ? t("canvas.form.everyField") : option.default === null ? undefined : parse(option.default),
    choices: option.one_of ?? undefined,
    suggest: name === "zone" ? suggestZones : SUGGESTIONS.get(full),
    isAdvanced: isFolded && !option.required && !ALWAYS_IN_SIGHT.includes(full),
    isLocked: !mayUse(option),
    ...(full === "join.joinType" && { choices: ["inner", "left", "right", "full"], fallback: "inner" }),
  };
}

export function slotOfEndpointOption(option: EndpointOption): Slot {
  const fallback = option.default ?? undefined;
  return {
    key: option.name,
    type: option.type,
    label: words.endpointLabel(option),
    doc: words.plain((language.value === "zh" && option.doc_zh) || option.doc),
    isRequired: option.required,
    fallback: option.type === "boolean" ? fallback === "true" : fallback,
    choices: option.one_of ?? undefined,
    suggest: option.name === "zone" ? suggestZones : undefined,
    isAdvanced: option.advanced,
  };
}

/** A key that the canvas has its own words for. */
export function ownSlot(key: string, type: string, more: Partial<Slot> = {}): Slot {
  return { key, type, label: t(`canvas.slots.${key}.label`), doc: t(`canvas.slots.${key}.doc`), ...more };
}

export const placeholderOf = (slot: Slot): string =>
  slot.choices && typeof slot.fallback === "string" ? words.choice(slot.key, slot.fallback) : shown(slot.fallback);
