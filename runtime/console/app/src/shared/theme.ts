import { computed, ref, watchEffect } from "vue";
import { preference } from "./preference";

export const THEMES = ["system", "light", "dark"] as const;
export const theme = preference("theme", THEMES, "system");

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = ref(darkQuery.matches);
darkQuery.addEventListener("change", (event) => (systemIsDark.value = event.matches));

export const isDark = computed(() => (theme.value === "system" ? systemIsDark.value : theme.value === "dark"));
watchEffect(() => document.documentElement.classList.toggle("dark", isDark.value), { flush: "sync" });

/** The value of a token such as "--accent", for what is drawn on a canvas. It follows the theme. */
export function token(name: string): string {
  void isDark.value;
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}
