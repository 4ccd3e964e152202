import { computed, watchEffect } from "vue";
import { createI18n } from "vue-i18n";
import { preference } from "./preference";

interface Messages {
  [key: string]: string | Messages;
}

export const LANGUAGES = ["en", "zh"] as const;
const asked = navigator.languages.map((tag) => LANGUAGES.find((each) => tag.startsWith(each))).find(Boolean);
export const language = preference("language", LANGUAGES, asked ?? "en");
export const locale = computed(() => (language.value === "zh" ? "zh-CN" : "en"));

/** Each area's messages go under its folder's name, but their `errors` are pooled, since a code means one thing. */
function gather(files: Record<string, Messages>): Messages {
  const areas = Object.entries(files).map(([path, messages]) => [path.split("/").at(-2), messages]);
  const errors = Object.assign({}, ...Object.values(files).map((messages) => messages.errors));
  return { ...Object.fromEntries(areas), errors };
}

export const i18n = createI18n<[Messages], "en" | "zh", false>({
  legacy: false,
  locale: language.value,
  fallbackLocale: "en",
  messages: {
    en: gather(import.meta.glob<Messages>("/src/*/en.ts", { eager: true, import: "default" })),
    zh: gather(import.meta.glob<Messages>("/src/*/zh.ts", { eager: true, import: "default" })),
  },
  missing: (tag, key) => console.error(`No ${tag} translation of ${key}`),
});

watchEffect(
  () => {
    i18n.global.locale.value = language.value;
    document.documentElement.lang = locale.value;
  },
  { flush: "sync" },
);

/** The message at `key`. `count` chooses among "one | many" forms. */
export function t(key: string, values: Record<string, unknown> = {}, count?: number): string {
  return count === undefined ? i18n.global.t(key, values) : i18n.global.t(key, values, count);
}

export function hasMessage(key: string): boolean {
  return i18n.global.te(key);
}
