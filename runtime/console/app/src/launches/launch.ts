import type { Schema } from "@/shared/api";
import { hasMessage, t } from "@/shared/i18n";

export type Launch = Schema<"Launch">;
export type Params = Record<string, string>;

export const isActive = (launch: Launch): boolean => launch.state === "queued" || launch.state === "running";

export function secondsOf({ started_at, ended_at }: Launch): number | undefined {
  if (!started_at) return undefined;
  return Math.max((ended_at ? Date.parse(ended_at) : Date.now()) - Date.parse(started_at), 0) / 1000;
}

/** Without those that the console always gives. */
export function ownParams(params: Params): [string, string][] {
  return Object.entries(params).filter(([name]) => !name.startsWith("system."));
}

/** Why it ended as it did, where the console knows more than the job's own error says. */
export function reasonOf({ reason, slots }: Launch): string | undefined {
  const key = `launches.reasons.${reason}`;
  return reason && hasMessage(key) ? t(key, { count: slots }, slots ?? 1) : undefined;
}

export function originOf({ trigger, kind, by }: Launch): string {
  return t(`launches.origins.${kind === "replay" ? kind : by === null ? "schedule" : trigger}`, { by });
}
