import type { Schema } from "@/shared/api";

export type Fields = Schema<"CronFields">;
type Say = (key: string, values?: Record<string, unknown>) => string;

const MOST_TIMES = 6;
export const two = (value: number): string => String(value).padStart(2, "0");

/** The gap between the values, if they divide the whole evenly from 0. */
function strideOf(values: number[], whole: number): number | undefined {
  const stride = whole / values.length;
  return values.length > 1 && values.every((value, index) => value === index * stride) ? stride : undefined;
}

/** Three or more in a row become a range. */
function spans(values: number[], name: (value: number) => string): string[] {
  const runs: number[][] = [];
  for (const value of values) {
    if (runs.at(-1)?.at(-1) === value - 1) runs.at(-1)?.push(value);
    else runs.push([value]);
  }
  return runs.flatMap((run) => (run.length > 2 ? `${name(run[0])}–${name(run[run.length - 1])}` : run.map(name)));
}

export function weekdayName(day: number, locale: string): string {
  return new Date(Date.UTC(2023, 0, 1 + day)).toLocaleString(locale, { weekday: "short", timeZone: "UTC" });
}

function monthName(month: number, locale: string): string {
  return new Date(Date.UTC(2023, month - 1)).toLocaleString(locale, { month: "short", timeZone: "UTC" });
}

/** A schedule in words. It goes by the fields that the server read, so the two cannot disagree. */
export function cronInWords(fields: Fields, locale: string, say: Say): string {
  const join = (items: string[]) => new Intl.ListFormat(locale, { style: "narrow" }).format(items);
  const list = (values: number[], name: (value: number) => string = String) => join(spans(values, name));

  function times({ minutes, hours }: Fields): string {
    const [byMinutes, byHours] = [strideOf(minutes, 60), strideOf(hours, 24)];
    const named = { minutes: list(minutes), hours: list(hours) };
    const often = byMinutes && say(byMinutes === 1 ? "everyMinute" : "everyMinutes", { count: byMinutes });
    if (byHours === 1) return often || say("hourly", named);
    if (minutes.length * hours.length <= MOST_TIMES) {
      return say("at", {
        times: join(hours.flatMap((hour) => minutes.map((minute) => `${two(hour)}:${two(minute)}`))),
      });
    }
    if (often) return say("during", { often, ...named });
    return byHours ? say("everyHours", { count: byHours, ...named }) : say("inHours", named);
  }

  function days({ days, weekdays, either_day }: Fields): string {
    const [isAnyDay, isAnyWeekday] = [days.length === 31, weekdays.length === 7];
    if (either_day ? isAnyDay || isAnyWeekday : isAnyDay && isAnyWeekday) return say("daily");
    const fromMonday = weekdays.map((day) => day || 7).sort();
    const named = { days: list(days), weekdays: list(fromMonday, (day) => weekdayName(day, locale)) };
    return say(isAnyDay ? "weekdays" : isAnyWeekday ? "days" : either_day ? "eitherDay" : "bothDays", named);
  }

  const months = list(fields.months, (month) => monthName(month, locale));
  if (fields.months.length < 12 && fields.days.length < 31 && fields.weekdays.length === 7 && !fields.either_day) {
    return say("yearly", { days: list(fields.days), times: times(fields), months });
  }
  return say(fields.months.length === 12 ? "whole" : "inMonths", { days: days(fields), times: times(fields), months });
}
