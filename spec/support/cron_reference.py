"""Prints seeded cron cases and their slots as JSON. It watches a zone's clocks minute by minute, as a daemon would."""
import json
import random
import sys
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

MINUTE = timedelta(minutes=1)
EPOCH = datetime(1970, 1, 1)
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
WEEKDAYS = "sun mon tue wed thu fri sat".split()

# In UTC. The clocks change at each of these but the last three, where the calendar is at an edge.
MOMENTS = [
    ("America/New_York", "2024-03-10T07:00"), ("America/New_York", "2024-11-03T06:00"),
    ("Europe/Berlin", "2051-03-26T01:00"), ("Europe/Dublin", "2025-10-26T01:00"),
    ("Australia/Lord_Howe", "2024-04-06T15:00"), ("Australia/Lord_Howe", "2024-10-05T15:30"),
    ("America/Santiago", "2024-04-07T03:00"), ("America/Santiago", "2024-09-08T04:00"),
    ("America/Nuuk", "2024-03-31T01:00"), ("America/St_Johns", "2010-11-07T02:31"),
    ("Pacific/Apia", "2011-12-30T10:00"), ("Antarctica/Troll", "2024-10-27T01:00"),
    ("Asia/Shanghai", "1991-04-13T18:00"), ("Asia/Shanghai", "2024-02-29T00:00"),
    ("Asia/Kathmandu", "2025-01-01T00:00"), ("Pacific/Kiritimati", "2100-02-28T12:00"),
]


def field(rng: random.Random, least: int, most: int, likely: list[int], names: list[str]) -> tuple[str, set[int]]:
    """The text is made from the values, so that no parser is shared with the program."""
    def spell(value: int) -> str:
        name = names[value - least] if value - least < len(names) else str(value)
        return rng.choice([name, name.upper(), str(value), str(value)])

    every = range(least, most + 1)
    if rng.random() < (0.25 if least == 0 and not names else 0.55):
        step = rng.choice([1, 1, 1, 2, 5])
        return ("*" if step == 1 else f"*/{step}"), set(every[::step])
    items, values = [], set()
    for _ in range(rng.randint(1, 3)):
        first = rng.choice(likely if rng.random() < 0.8 else list(every))
        last, step = rng.randint(max(first, 1), most), rng.randint(1, 6)
        text, chosen = rng.choice([
            (spell(first), [first]),
            (spell(first), [first]),
            (f"{spell(first)}-{last}", range(first, last + 1)),
            (f"{first}-{last}/{step}", range(first, last + 1, step)),
            (f"{first}/{step}", range(first, most + 1, step)),
        ])
        items.append(text)
        values.update(chosen)
    return ",".join(items), values


def case(rng: random.Random, zone: str, clocks: list[tuple[int, datetime]]) -> dict[str, object]:
    near = [clocks[len(clocks) // 2 + minutes][1] + timedelta(hours=hours)
            for minutes in (-1, 0) for hours in (-24, -1, 0, 0, 1)]
    texts, (minutes, hours, days, months, weekdays) = zip(
        field(rng, 0, 59, [0, 1, 15, 30, 59], []),
        field(rng, 0, 23, [wall.hour for wall in near], []),
        field(rng, 1, 31, [min(wall.day, 29) for wall in near], []),
        field(rng, 1, 12, [wall.month for wall in near], MONTHS),
        field(rng, 0, 7, [wall.isoweekday() for wall in near] + [0], WEEKDAYS))
    both = all if texts[2][0] == "*" or texts[4][0] == "*" else any

    def matches(wall: datetime) -> bool:
        return (wall.minute in minutes and wall.hour in hours and wall.month in months
                and both([wall.day in days, bool({wall.isoweekday(), wall.isoweekday() % 7} & weekdays)]))

    slots, latest = [], clocks[0][1]
    for at, wall in clocks[1:]:
        passed = [wall] if len(hours) == 24 else [latest + MINUTE * n for n in range(1, (wall - latest) // MINUTE + 1)]
        firsts = {named.date(): named for named in reversed(passed) if matches(named)}
        slots += [f"{at} {int((named - EPOCH).total_seconds())}" for named in sorted(firsts.values())]
        latest = max(latest, wall)
    return {"cron": " ".join(texts), "zone": zone, "after": clocks[0][0], "until": clocks[-1][0], "slots": slots}


def main() -> None:
    rng, cases = random.Random(int(sys.argv[1])), []
    for zone, moment in MOMENTS:
        middle = int(datetime.fromisoformat(moment).replace(tzinfo=timezone.utc).timestamp())
        clocks = [(at, datetime.fromtimestamp(at, ZoneInfo(zone)).replace(tzinfo=None))
                  for at in range(middle - 86400, middle + 86400, 60)]
        cases += [case(rng, zone, clocks) for _ in range(int(sys.argv[2]))]
    json.dump(cases, sys.stdout)


main()
