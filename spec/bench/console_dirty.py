"""The dirty-row browser under many filters, and the same counts by programs that scan the records."""
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from console_pages import Ask, Page, job_frame, url
from console_server import Client, Site
from console_store import RARE_NOTE, ZONE, DirtyRow, Stored

PAGE, PEER_ROUNDS = 50, 3
ABSENT = "没有这个"
TEXTS = {"one character": "茶", "two characters": "发票", "rare text": RARE_NOTE, "text that no row has": ABSENT}


def selected(stored: Stored, wanted: dict[str, str]) -> list[DirtyRow]:
    job, run, rule, text = (wanted.get(key) for key in ("job", "run", "rule", "text"))
    return [row for row in stored.dirty if job in (None, row.job) and run in (None, row.run)
            and rule in (None, row.rule) and (not text or text in row.line.lower())]


def follows(rows: list[DirtyRow], is_masked: bool, first: DirtyRow | None) -> Callable[[Any], object]:
    """Whether a page has these rows in their order, and leaves none out. Runs of one second may come in any order."""
    by_run: dict[str, list[DirtyRow]] = {}
    for row in rows:
        by_run.setdefault(row.run, []).append(row)

    def pick(answer: Any) -> object:
        run, left = (first.run, by_run[first.run][by_run[first.run].index(first):]) if first else (None, [])
        for item in answer["items"]:
            if not left and item["run"] != run:
                run, left = item["run"], by_run[item["run"]]
            row, left = left[0], left[1:]
            values, line = [cell["value"] for cell in item["cells"]], row.line.split(",")
            is_right = values[2] == line[2] and set(values[5]) == {"*"} if is_masked else values == line
            if not is_right or (item["run"], item["rule"]) != (row.run, row.rule):
                return item
        return len(answer["items"])

    return pick


def counts(stored: Stored, wanted: dict[str, str], count: int) -> Ask:
    by_rule = Counter(row.rule for row in selected(stored, {key: wanted[key] for key in wanted if key != "rule"}))
    return Ask(url("/api/dirty/counts", zone=ZONE, **wanted), lambda answer: (
        answer["index"]["state"], answer["total"],
        {item["value"]: item["count"] for item in answer["facets"]["rule"]["items"]}), ("current", count, by_rule))


def browse(stored: Stored, name: str, user: str = "admin", **wanted: str) -> Page:
    rows = selected(stored, wanted)
    listing = Ask(url("/api/dirty", zone=ZONE, **wanted), follows(rows, user == "viewer", None), min(len(rows), PAGE))
    return Page(name, [listing, counts(stored, wanted, len(rows))], user)


def pages(stored: Stored, admin: Client) -> list[Page]:
    oldest = stored.dirty[0].run
    start = admin.call("GET", url("/api/dirty", run=oldest, limit=10))
    deep = Ask(url("/api/dirty", after=start["next"]), follows(stored.dirty, False, stored.dirty[10]), PAGE)
    tab = browse(stored, "Job: dirty rows", job=stored.busiest)
    one = Ask(f"/api/dirty/rows/{start['items'][0]['id']}",
              lambda answer: ",".join(cell["value"] for cell in answer["cells"]), stored.dirty[0].line)
    return [
        browse(stored, "Dirty rows"),
        browse(stored, "Dirty rows: masked", "viewer"),
        Page("Dirty rows: a deep page", [deep, counts(stored, {}, len(stored.dirty))]),
        browse(stored, "Dirty rows: the oldest run", run=oldest),
        browse(stored, "Dirty rows: a common rule", rule="match"),
        browse(stored, "Dirty rows: a rare rule", rule="range"),
        *(browse(stored, f"Dirty rows: {name}", text=text) for name, text in TEXTS.items()),
        browse(stored, "Dirty rows: a rare rule and text", rule="range", text="gift"),
        Page(tab.name, [job_frame(stored), *tab.asks]),
        Page("A dirty row", [one]),
    ]


def best(count: Callable[[], int], expected: int) -> float:
    times = []
    for _ in range(PEER_ROUNDS):
        start = time.perf_counter()
        found = count()
        times.append(time.perf_counter() - start)
        if found != expected:
            raise RuntimeError(f"a count is {found}, and not {expected}")
    return min(times)


def race(site: Site, stored: Stored, admin: Client) -> None:
    folder, table = site.home / "dirty/v1", site.folder / "peer.db"
    files = sorted(map(str, folder.glob("*.jsonl")))
    subprocess.run([site.djlua, "copy", folder / "*.jsonl", f"sqlite:{table}?table=dirty", "--quiet"], check=True,
                   env={**site.environment, "DJLUA_HISTORY": "off"})

    def output(*command: str) -> list[str]:
        plain = {**site.environment, "LC_ALL": "C"}  # in which grep is fastest
        return subprocess.run(command, capture_output=True, text=True, env=plain).stdout.split()

    print(f"\nCounting, the best of {PEER_ROUNDS}. The console also counts every facet; the peers scan for one total.")
    print(f"{'':24}{'console':>10}{'grep -c':>18}{'sqlite3':>18}")
    cases = {"a rare rule": ({"rule": "range"}, '"rule":"range"', "rule = 'range'")}
    cases |= {name: ({"text": text}, text, f"instr(raw, '{text}')") for name, text in TEXTS.items()}
    for name, (wanted, sought, condition) in cases.items():
        expected, sql = len(selected(stored, wanted)), f"SELECT count(*) FROM dirty WHERE {condition}"
        own = best(lambda: int(admin.call("GET", url("/api/dirty/counts", **wanted))["total"]), expected)
        peers = [best(lambda: sum(map(int, output("grep", "-chF", sought, *files))), expected),
                 best(lambda: int(output("sqlite3", str(table), sql)[0]), expected)]
        ratios = "".join(f"{peer * 1000:8.0f} ms{peer / own:6.1f}x" for peer in peers)
        print(f"{name:24}{own * 1000:7.0f} ms{ratios}", flush=True)
