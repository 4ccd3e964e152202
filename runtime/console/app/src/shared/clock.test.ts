import assert from "node:assert/strict";
import { test } from "node:test";
import { timeParts } from "./clock";

const shown = (instant: string, zone: string) => Object.values(timeParts(instant, zone)).join(" ");

test("an instant is shown on the clock of a zone, with its offset", () => {
  assert.equal(shown("2024-06-14T16:00:00Z", "Asia/Shanghai"), "2024-06-15 00:00:00 UTC+8");
  assert.equal(shown("2024-06-14T16:00:00Z", "Asia/Kathmandu"), "2024-06-14 21:45:00 UTC+5:45");
  assert.equal(shown("2024-06-14T16:00:00Z", "UTC"), "2024-06-14 16:00:00 UTC");
});

test("the two passes through a repeated hour differ", () => {
  assert.equal(shown("2024-11-03T05:30:00Z", "America/New_York"), "2024-11-03 01:30:00 UTC-4");
  assert.equal(shown("2024-11-03T06:30:00Z", "America/New_York"), "2024-11-03 01:30:00 UTC-5");
});

test("a zone that the browser lacks gives UTC, and says so", () => {
  assert.equal(shown("2024-06-14T16:00:00Z", "Nowhere/Town"), "2024-06-14 16:00:00 UTC");
});
