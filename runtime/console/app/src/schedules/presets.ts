import { two } from "./words";

export const KINDS = ["minutes", "hourly", "daily", "weekly", "monthly", "custom"] as const;
export const INTERVALS = [1, 2, 5, 10, 15, 20, 30];

/** The simple forms of a cron expression, as the editor's controls hold them. */
export interface Preset {
  kind: (typeof KINDS)[number];
  interval: number;
  minute: number;
  /** As "02:30". */
  time: string;
  weekdays: number[];
  day: number;
  custom: string;
}

export function cronOf({ kind, interval, minute, time, weekdays, day, custom }: Preset): string {
  const clock = (time || "00:00").split(":").map(Number).reverse().join(" ");
  return {
    minutes: `*/${interval} * * * *`,
    hourly: `${minute} * * * *`,
    daily: `${clock} * * *`,
    weekly: `${clock} * * ${[...weekdays].sort().join(",")}`,
    monthly: `${clock} ${day} * *`,
    custom,
  }[kind];
}

export function presetOf(cron: string): Preset {
  const [minute = "", hour = "", day = "", , weekdays = ""] = cron.split(" ");
  const number = (text: string, otherwise: number) => (/^\d+$/.test(text) ? Number(text) : otherwise);
  const interval = number(minute.slice(2), 0);
  const values = {
    interval: INTERVALS.includes(interval) ? interval : 15,
    minute: number(minute, 0),
    time: `${two(number(hour, 2))}:${two(number(minute, 0))}`,
    weekdays: /^[0-6](,[0-6])*$/.test(weekdays) ? weekdays.split(",").map(Number) : [1],
    day: number(day, 1),
    custom: cron,
  };
  return { ...values, kind: KINDS.find((kind) => cronOf({ ...values, kind }) === cron) ?? "custom" };
}
