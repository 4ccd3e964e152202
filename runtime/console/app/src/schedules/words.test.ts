import assert from "node:assert/strict";
import { test } from "node:test";
import en from "./en";
import { cronOf, presetOf } from "./presets";
import { cronInWords, type Fields } from "./words";
import zh from "./zh";

const range = (first: number, last: number, step = 1) =>
  Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
const DAILY = { minutes: [0], hours: [2], days: range(1, 31), months: range(1, 12), weekdays: range(0, 6) };

function inWords(fields: Partial<Fields>, locale = "en"): string {
  const words: Record<string, string> = (locale === "en" ? en : zh).words;
  return cronInWords({ ...DAILY, either_day: false, ...fields }, locale, (key, values = {}) =>
    words[key].replace(/\{(\w+)\}/g, (_, name: string) => String(values[name])),
  );
}

test("a schedule is told in words", () => {
  assert.equal(inWords({}), "Every day at 02:00");
  assert.equal(inWords({ days: [16], months: [6] }), "Every year on 16 Jun at 02:00");
  assert.equal(inWords({ days: [16], months: [6] }, "zh-CN"), "每年6月16日 02:00");
  assert.equal(inWords({}, "zh-CN"), "每天 02:00");
  assert.equal(inWords({ minutes: range(0, 59, 15), hours: range(0, 23) }), "Every day every 15 minutes");
  assert.equal(
    inWords({ minutes: range(0, 59, 25), hours: range(0, 23) }),
    "Every day at minute 0, 25, 50 of each hour",
  );
  assert.equal(inWords({ hours: range(9, 17), weekdays: range(1, 5) }), "Mon–Fri at minute 0 of hours 9–17");
  assert.equal(inWords({ weekdays: [0, 5, 6], months: [1, 7] }), "Fri–Sun at 02:00, in Jan, Jul");
});

test("the words tell a day that must match both fields from one that may match either", () => {
  assert.equal(
    inWords({ days: [1], weekdays: [1], either_day: true }),
    "On day 1 of the month, and also Mon, at 02:00",
  );
  assert.equal(inWords({ days: [1], weekdays: [1] }), "On day 1 of the month, if that is Mon, at 02:00");
  assert.equal(inWords({ weekdays: [1], either_day: true }), "Every day at 02:00");
});

test("an expression opens as the preset that makes it, or as itself", () => {
  const kinds = { "5 2 * * *": "daily", "0 9 * * 1,3": "weekly", "0 0 15 * *": "monthly", "*/10 * * * *": "minutes" };
  for (const [cron, kind] of Object.entries({
    ...kinds,
    "7 * * * *": "hourly",
    "*/7 * * * *": "custom",
    "@daily": "custom",
  })) {
    assert.equal(presetOf(cron).kind, kind);
    assert.equal(cronOf(presetOf(cron)), cron);
  }
});
