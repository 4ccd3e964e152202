// JSON whose numbers keep their digits: a job's 38-digit bound must not pass through a double.

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*/g;

export class Exact {
  private constructor(readonly digits: string) {}

  static parse(text: string): Exact | undefined {
    return NUMBER.test(text) ? new Exact(text) : undefined;
  }

  static of(value: number): Exact {
    return new Exact(String(value));
  }

  toString(): string {
    return this.digits;
  }
}

export type Json = null | boolean | string | Exact | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Exact);
}

export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asText = (value: Json | undefined): string => (typeof value === "string" ? value : "");

/** Where a list is due, one item may stand for it. */
export function asList(value: Json | undefined): Json[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** Not `object[key]`, which finds "constructor" in every object. */
export const member = (object: JsonObject, key: string): Json | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;

/** A copy in which the key keeps its place, or is gone if the value is undefined. */
export function withMember(object: JsonObject, key: string, value: Json | undefined): JsonObject {
  if (value !== undefined) return { ...object, [key]: value };
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key));
}

export function withKeyRenamed(object: JsonObject, from: string, to: string): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]));
}

/** Throws a SyntaxError. Each scalar is tagged with its type, so that the browser's parser sees no number. */
export function parse(text: string): Json {
  JSON.parse(text);
  const tagged = text.replace(STRING_OR_NUMBER, (token, colon?: string) => {
    if (colon) return token;
    return token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`;
  });
  return JSON.parse(tagged, (_, value: unknown) => {
    if (typeof value !== "string") return value;
    return value.startsWith("s") ? value.slice(1) : Exact.parse(value.slice(1));
  }) as Json;
}

/** On one line, unless there is an indent. */
export function print(value: Json, indent = "", margin = ""): string {
  if (value instanceof Exact) return value.digits;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = margin + indent;
  const items = Array.isArray(value)
    ? value.map((item) => print(item, indent, inner))
    : Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${print(item, indent, inner)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  if (!indent || items.length === 0) return `${open}${items.join(", ")}${close}`;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${margin}${close}`;
}

/** The order of keys does not count. */
export function areEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a instanceof Exact && b instanceof Exact) return a.digits === b.digits;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => areEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => areEqual(a[key], member(b, key)));
}

/** For a person to read: text without its quotes, and a list without its brackets. */
export function shown(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (!isObject(value)) return String(value);
  return Object.entries(value)
    .map(([key, item]) => (isObject(item) && !shown(item) ? key : `${key}: ${shown(item)}`))
    .join(", ");
}

/** One more part of a JSON pointer. */
export const pointer = (base: string, key: string | number): string =>
  `${base}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
