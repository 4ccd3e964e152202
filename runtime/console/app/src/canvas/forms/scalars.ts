// What typed text stands for.
import { Exact, type Json } from "../model/json";

/** The number or the boolean that text spells, if it does. `007` spells none. */
export function spelled(text: string): Json | undefined {
  return text === "true" || text === "false" ? text === "true" : Exact.parse(text);
}

export const hasParameter = (text: string): boolean => /\$\{[^}]+\}/.test(text);

/** Where any value is allowed: what the text spells, unless the user has said that it is text. */
export function retyped(text: string, before: Json | undefined): Json {
  const isMeantAsText = typeof before === "string" && spelled(before) !== undefined;
  return isMeantAsText ? text : (spelled(text) ?? text);
}

export function isFit(type: string, value: Json | undefined): boolean {
  if (value == null || (type !== "integer" && type !== "number")) return true;
  const text = String(value);
  return hasParameter(text) || (type === "integer" ? /^-?\d+$/ : /^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$/).test(text);
}
