import { ruleLabel, shareOf } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";

const MOST_DAYS = 3;

/** One sentence of a finding, in the reader's language. */
export function phraseText(phrase: Schema<"Phrase">): string {
  const { code, rule, rows = 0, of = 0, runs, days = 0, times = 0, reason } = phrase;
  if (code === "check_found" && !(phrase.value && phrase.limit)) return reword(phrase.text);
  const rowCount = t("reports.rowCount", { n: formatNumber(rows) }, rows);
  const values = {
    ...phrase,
    text: reword(phrase.text),
    rule: rule && ruleLabel(rule),
    rows: rowCount,
    amount: t("reports.amount", { rows: rowCount, share: formatPercent(shareOf(rows, of)) }),
    cause: reason ? t(`reports.causes.${reason}`) : "",
    before: t("reports.before", { days }, days),
    times: formatNumber(times < 9.95 ? Math.round(times * 10) / 10 : Math.round(times)),
    usual: formatPercent(phrase.usual),
    least: formatNumber(phrase.least),
    most: formatNumber(phrase.most),
  };
  return t(`reports.phrases.${code}`, values, runs);
}

export const notesOf = (finding: Schema<"ReportFinding">) => finding.note_phrases.map(phraseText).join(" ");

export function daysText(days: string[]): string {
  if (days.length <= MOST_DAYS) return days.join(", ");
  return t("reports.daysBetween", { n: days.length, first: days[0], last: days.at(-1) });
}
