import { language } from "@/shared/i18n";
import { CHECK_TITLES, RULE_TITLES } from "./titles";

const TITLES = new Map(Object.entries({ ...CHECK_TITLES, ...RULE_TITLES }));

/** A run records a rule by its name, as in "money" or "money (amount)". In Chinese it gets its title on the canvas. */
export const recordedName = (name: string): string =>
  language.value === "zh" ? name.replace(/^[\w.]+(?=$| \()/, (own) => TITLES.get(own)?.[1] ?? own) : name;
