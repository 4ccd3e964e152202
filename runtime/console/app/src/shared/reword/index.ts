import { language } from "../i18n";
import { inChinese } from "./match";

/** A reason or a message of djlua's own, in the reader's language if it is a known one. */
export const reword = (text: string | null | undefined): string =>
  text && language.value === "zh" ? inChinese(text) : (text ?? "");
