// What the catalog's things are called, in the user's language where djlua knows it, and else as they are declared.
import { language, t } from "@/shared/i18n";
import type { NewNode } from "../model/edits";
import { asObject, asText, isObject, member, shown } from "../model/json";
import { entryOf, isEndpoint, isLiteral, optionsOf, purposeOf } from "../resources";
import type { EndpointOption } from "../types";
import { CHOICES, CORE_OPTIONS, ENGLISH_LABELS, SHARED_OPTIONS, type OptionWords } from "./options";
import { CHECK_TITLES, PACK_TITLES, RULE_TITLES, type Title } from "./titles";

const isChinese = () => language.value === "zh";
const own = <Value>(table: Record<string, Value>, key: string) => (Object.hasOwn(table, key) ? table[key] : undefined);
const nameOf = (node: NewNode) => asText(asObject(node.value).name);

/** A declaration marks code as Markdown does. */
export const plain = (declared: string | null | undefined): string => (declared ?? "").replaceAll("`", "");

export const known = (node: NewNode): Title | undefined =>
  own(node.kind === "check" ? CHECK_TITLES : RULE_TITLES, nameOf(node));

export function kindTitle(node: NewNode): string {
  if (isEndpoint(node.kind)) return t(`canvas.kinds.${node.kind}`);
  return known(node)?.[isChinese() ? 1 : 0] ?? (nameOf(node) || t(`canvas.kinds.${node.kind}`));
}

export function title(node: NewNode): string {
  const { ruleName, checkName } = asObject(node.value);
  return asText(ruleName ?? checkName) || kindTitle(node);
}

export function summary(node: NewNode): string {
  if (isEndpoint(node.kind)) return t(`canvas.summaries.${node.kind}`);
  return (isChinese() && known(node)?.[2]) || plain(entryOf(node)?.summary);
}

export const packTitle = (pack: string): string => own(PACK_TITLES, pack)?.[isChinese() ? 1 : 0] ?? pack;

const fullKey = (node: NewNode, key: string) => `${node.kind === "check" ? "check:" : ""}${nameOf(node)}.${key}`;

function chineseOption(node: NewNode, key: string): OptionWords | undefined {
  if (!isChinese()) return undefined;
  const isCore = !nameOf(node).includes(".") || entryOf(node)?.options.some((each) => each.name === key && each.common);
  return own(CORE_OPTIONS, fullKey(node, key)) ?? own(isCore ? CORE_OPTIONS : SHARED_OPTIONS, key);
}

function englishLabel(key: string): string {
  const words = key.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).replaceAll("_", " ");
  return own(ENGLISH_LABELS, key) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

export const endpointLabel = (option: EndpointOption): string => (isChinese() ? option.label_zh : option.label);

export function label(node: NewNode, key: string): string {
  if (isEndpoint(node.kind)) {
    const option = optionsOf(node.value, purposeOf(node.kind)).find(({ name }) => name === key);
    return option ? endpointLabel(option) : key === "datasource" ? t("canvas.endpoint.datasource") : key;
  }
  return chineseOption(node, key)?.[0] ?? own(ENGLISH_LABELS, fullKey(node, key)) ?? englishLabel(key);
}

export function doc(node: NewNode, key: string, declared: string | null | undefined): string {
  const chinese = chineseOption(node, key);
  return chinese ? (chinese[1] ?? "") : plain(declared);
}

export function choice(key: string, value: string): string {
  const chinese = isChinese() && (own(CHOICES, `${key}=${value}`) ?? own(CHOICES, value));
  return chinese ? `${chinese}（${value}）` : value;
}

/** The few words that tell this node from another of its kind. */
export function gist(node: NewNode): string {
  const value = asObject(node.value);
  if (isEndpoint(node.kind)) {
    if (isLiteral(node.value))
      return shown(isObject(node.value) ? (value.path ?? value.url ?? value.jdbcUrl) : node.value);
    const named = optionsOf(node.value, purposeOf(node.kind)).find((option) => option.browse);
    const thing = shown((named && value[named.name]) ?? value.sql);
    return [shown(value.datasource ?? value.dictionary), thing].filter(Boolean).join(" / ");
  }
  const options = entryOf(node)?.options ?? [];
  const telling = options.filter(
    ({ type, name, required }) =>
      type === "field" || type === "fields" || name === "on" || (required && /^(string|value)/.test(type)),
  );
  const parts = telling.map((option) => shown(member(value, option.name))).filter(Boolean);
  return parts.join(" · ") || (options.some((option) => option.all) ? t("canvas.form.everyField") : "");
}

export const inOneLine = (node: NewNode): string =>
  gist(node) ? t("canvas.titled", { title: title(node), gist: gist(node) }) : title(node);
