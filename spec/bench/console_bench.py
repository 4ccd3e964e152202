"""Times the data of each page of the console. Exits with 1 if any answer is wrong; a missed goal is only reported."""
import argparse
import gc
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import console_dirty
import console_pages
import console_store
from bench import hardware
from console_pages import Ask, Page
from console_server import Client, Site, until
from console_store import Stored

GOAL_SECONDS, ROUNDS = 0.3, 9
CONNECTIONS = 6  # that a browser opens to one server


def fault_of(ask: Ask, content: bytes) -> str | None:
    try:
        found = ask.pick(ask.read(content))
    except (LookupError, TypeError, ValueError) as problem:
        found = problem
    return None if found == ask.expected else f"{ask.path} gave {found!r:.300}, and not {ask.expected!r:.300}"


def load(page: Page, client: Client, pool: ThreadPoolExecutor) -> tuple[float, set[str]]:
    """The seconds until all of the page's answers are in, and what is wrong with them."""
    start, answers = time.perf_counter(), list[tuple[Ask, bytes]]()
    for wave in sorted({ask.wave for ask in page.asks}):
        asks = [ask for ask in page.asks if ask.wave == wave]
        answers += pool.map(lambda ask: (ask, client.fetch("POST" if ask.body else "GET", ask.path, ask.body)), asks)
    seconds = time.perf_counter() - start
    return seconds, {fault for ask, answer in answers if (fault := fault_of(ask, answer))}


def time_pages(pages: list[Page], clients: dict[str, Client]) -> bool:
    print(f"\n{'Page':36}{'requests':>9}{'first':>10}{'median':>10}{'worst':>10}   under {GOAL_SECONDS * 1000:.0f} ms")
    missed, wrong = 0, 0
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for page in pages:
            rounds = [load(page, clients[page.user], pool) for _ in range(ROUNDS)]
            times, faults = [seconds for seconds, _ in rounds], {fault for _, found in rounds for fault in found}
            figures = "".join(f"{one * 1000:7.0f} ms" for one in (times[0], statistics.median(times), max(times)))
            verdict = "WRONG" if faults else "met" if max(times) < GOAL_SECONDS else "MISSED"
            print(f"{page.name:36}{len(page.asks):9}{figures}   {verdict}", *faults, sep="\n    ", flush=True)
            missed, wrong = missed + (verdict == "MISSED"), wrong + bool(faults)
    print(f"{len(pages)} pages, each loaded {ROUNDS} times: {missed} missed the goal, and {wrong} were wrong.")
    return not wrong


def fill(site: Site, jobs: int, runs: int, rows: int) -> Stored:
    stored = Stored()
    site.data.mkdir()
    with site.serving() as admin:
        console_store.add_jobs(site, admin, stored, jobs)
        console_store.add_others(site, admin, stored)
        console_store.add_runs(site, stored, runs)
        console_store.add_backfill(admin, stored)
    console_store.add_dirty_rows(site, stored, rows)
    return stored


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def measure(site: Site, stored: Stored) -> bool:
    start = time.perf_counter()
    with site.serving() as admin:
        until("the index", lambda: admin.call("GET", "/api/dirty?limit=1")["index"]["state"] == "current")
        print(f"Indexed {megabytes(site.home / 'dirty/v1'):.0f} MB of records in {time.perf_counter() - start:.1f} s,"
              f" into {megabytes(site.home / 'console/dirty/v1'):.0f} MB")
        pages = console_pages.pages(stored) + console_dirty.pages(stored, admin)
    gc.collect()
    gc.freeze()  # or collecting a million rows here would be timed as the server's
    with site.serving() as admin:  # afresh, so that a first load finds nothing kept from an earlier request
        is_right = time_pages(pages, {"admin": admin, "viewer": admin.as_user("viewer")})
        console_dirty.race(site, stored, admin)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder of djlua")
    parser.add_argument("--rows", type=int, default=1_000_000, help="dirty ones; at least 100")
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--jobs", type=int, default=20)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory(prefix="djlua-bench-", dir=build) as name:
        site = Site(build / "djlua", Path(name))
        stored = fill(site, arguments.jobs, arguments.runs, arguments.rows)
        print(f"console: {len(stored.runs):,} runs of {len(stored.jobs)} jobs, and {len(stored.dirty):,} dirty rows")
        print(f"{hardware()}, shared with the client; the files are on disk, and in the system's cache", flush=True)
        return 0 if measure(site, stored) else 1


if __name__ == "__main__":
    sys.exit(main())
