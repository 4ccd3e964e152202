import { recordedName } from "@/canvas/words/recorded";
import type { Schema } from "@/shared/api";
import { hasMessage, t } from "@/shared/i18n";

const MOST_FIELDS = 3;

export interface Named {
  name: string;
  route?: string;
  fields: string[];
}

/** A rule or a check, with its route and fields. */
export function ruleLabel({ name, route, fields }: Named): string {
  if (fields.length === 0 && (name === "read" || name === "write")) return t(`runs.refusals.${name}`);
  const label = route ? `${route}: ${recordedName(name)}` : recordedName(name);
  if (fields.length === 0 || (fields.length === 1 && label.includes(`(${fields[0]})`))) return label;
  return `${label} (${fields.slice(0, MOST_FIELDS).join(", ")}${fields.length > MOST_FIELDS ? ", …" : ""})`;
}

export const placeOf = ({ job, step }: { job: string; step?: string }) => (step ? `${job} / ${step}` : job);

export const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : undefined);

export const dirtyShare = ({ dirty, read, added }: { dirty: number; read: number; added: number }) =>
  shareOf(dirty, read + added);

/** The history has a run that was cancelled as failed or killed. */
export const statusOf = (run: Schema<"Run">) => (run.launch?.state === "cancelled" ? "cancelled" : run.status);

export function starterOf({ launch }: Schema<"Run">): string {
  if (!launch) return t("runs.triggers.command_line");
  const key = `runs.triggers.${launch.trigger}`;
  const how = hasMessage(key) ? t(key) : undefined;
  return how && launch.by ? t("runs.triggers.by", { how, by: launch.by }) : (how ?? launch.by ?? launch.trigger);
}

export const runLink = (run: string, attempt = 1) => ({
  path: `/runs/${encodeURIComponent(run)}`,
  query: attempt > 1 ? { attempt } : {},
});
