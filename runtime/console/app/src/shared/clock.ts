export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const clocks = new Map<string, Intl.DateTimeFormat>();

function clockIn(timeZone: string): Intl.DateTimeFormat {
  const two = "2-digit";
  const date = { year: "numeric", month: two, day: two } as const;
  const time = { hour: two, minute: two, second: two, hourCycle: "h23", timeZoneName: "shortOffset" } as const;
  return new Intl.DateTimeFormat("en", { ...date, ...time, timeZone });
}

/** An instant as a wall clock and its offset. A zone that the browser does not know gives UTC, and says so. */
export function timeParts(instant: string | Date, zone = browserZone): { date: string; time: string; offset: string } {
  let clock = clocks.get(zone);
  try {
    clock ??= clockIn(zone);
  } catch {
    clock = clockIn("UTC");
  }
  clocks.set(zone, clock);
  const part = Object.fromEntries(clock.formatToParts(new Date(instant)).map(({ type, value }) => [type, value]));
  return {
    date: `${part.year}-${part.month}-${part.day}`,
    time: `${part.hour}:${part.minute}:${part.second}`,
    offset: part.timeZoneName.replace("GMT", "UTC").replace(/\+0$/, ""),
  };
}
