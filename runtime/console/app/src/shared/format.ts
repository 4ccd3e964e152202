import { timeParts } from "./clock";
import { locale, t } from "./i18n";

export { browserZone, timeParts } from "./clock";

type Maybe<T> = T | null | undefined;
const NOTHING = "–";

/** Groups the thousands. A number that comes as text keeps every digit. */
export function formatNumber(value: Maybe<number | string>): string {
  if (value == null) return NOTHING;
  if (typeof value === "number") return value.toLocaleString(locale.value, { maximumFractionDigits: 6 });
  return value.replace(/^-?[1-9]\d*(?=\.\d+$|$)/, (whole) => BigInt(whole).toLocaleString(locale.value));
}

/** A share of 1. Only none shows as 0%, and only all as 100%. */
export function formatPercent(share: Maybe<number>): string {
  if (share == null || !Number.isFinite(share)) return NOTHING;
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share > 0.9999 && share < 1) return ">99.99%";
  return share.toLocaleString(locale.value, { style: "percent", maximumFractionDigits: 2 });
}

export function formatBytes(bytes: Maybe<number>): string {
  if (bytes == null) return NOTHING;
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const amount = (bytes / 1024 ** power).toLocaleString(locale.value, { maximumFractionDigits: 1 });
  return `${amount} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

export function formatDuration(seconds: Maybe<number>): string {
  if (seconds == null) return NOTHING;
  if (seconds < 0.9995) return t("shared.duration.milliseconds", { ms: Math.round(seconds * 1000) });
  if (seconds < 59.95) return t("shared.duration.seconds", { s: Number(seconds.toFixed(1)) });
  const whole = Math.round(seconds);
  const [h, m, s] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  if (h >= 48) return t("shared.duration.days", { d: Math.floor(h / 24), h: h % 24 });
  return h > 0 ? t("shared.duration.hours", { h, m }) : t("shared.duration.minutes", { m, s });
}

/** Such as "2024-03-01 08:00:00 UTC+8". */
export function formatTime(instant: Maybe<string | Date>, zone?: string): string {
  if (!instant) return NOTHING;
  const { date, time, offset } = timeParts(instant, zone);
  return `${date} ${time} ${offset}`;
}
