"""Fills a console's home, and keeps what it stored so that the answers can be checked."""
import json
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from console_server import Client, Site, until

ROOT = Path(__file__).resolve().parents[2]
VERSIONS, DIRTY_RUNS, DICTIONARY_ENTRIES, SAMPLE_ROWS = 5, 200, 2000, 100
LAUNCHES_OF_A_JOB = 5000  # that the console keeps
ZONE = "Asia/Shanghai"
HEADER = "id,order_no,store_code,biz_date,sale_time,mobile,amount,channel,sku,product,qty,note"
PRODUCTS = ["有机纯牛奶 250ml*12", "无糖乌龙茶 500ml", "Crème brûlée 2 pack", "东北大米 5kg", "USB-C cable 1m", "鲜鸡蛋 30枚"]
NOTES = ["", "", "会员积分抵扣", "顾客要求开发票", "gift wrap", "送货上门"]
RARE_NOTE = "冰袋破损"
# The rule that rejects a row, the column that makes it so, what is put there, and how often.
FAULTS = [("match", 1, "TO-77", 400), ("time", 4, "yesterday", 250), ("phone", 5, "12345", 200),
          ("money", 6, "n/a元", 149), ("range", 10, "0", 1)]

FILL = """
package.path = "./?.lua;" .. package.path
local options = require("djlua.std.json").decode(arg[2])
io.write(require("djlua.json").encode(require "spec.support.history_fill"(arg[1], options)))
"""


class DirtyRow(NamedTuple):
    job: str
    run: str
    rule: str
    line: str


@dataclass
class Stored:
    jobs: dict[str, int] = field(default_factory=dict)  # ids by name
    runs: list[dict[str, Any]] = field(default_factory=list)  # the oldest first, each with run, job and status
    sample: int = 0
    approval: int = 0
    backfill: int = 0
    launched: dict[str, Any] = field(default_factory=dict)  # one that the console really ran
    launches: list[dict[str, Any]] = field(default_factory=list)  # those of the runs that have one
    dirty: list[DirtyRow] = field(default_factory=list)

    @property
    def busiest(self) -> str:
        return next(iter(self.jobs))

    @property
    def busiest_id(self) -> int:
        return self.jobs[self.busiest]


def document(most: int) -> dict[str, Any]:
    return {
        "from": {"datasource": "files", "path": "orders.csv"},
        "to": {"datasource": "files", "path": "clean.csv"},
        "max_dirty": "100%",
        "rules": [
            {"name": "match", "field": "order_no", "pattern": r"^[A-Z]{2}\d{12}$"},
            {"name": "time", "field": "sale_time", "zone": "Asia/Shanghai"},
            {"name": "phone", "field": "mobile"},
            {"name": "money", "field": "amount", "min": 0, "max": most},
            {"name": "range", "field": "qty", "min": 1},
            {"name": "dedup", "keys": ["store_code", "order_no", "biz_date"]},
        ],
    }


def orders(first: int, dirty_count: int, chance: random.Random) -> Iterator[tuple[str, str | None]]:
    """Lines of CSV, each with the rule that must reject it. One clean line follows ten dirty ones."""
    faults = chance.choices(FAULTS, [fault[3] for fault in FAULTS], k=dirty_count)
    for number, fault in enumerate(faults, first):
        note = RARE_NOTE if number % 9973 == 0 else chance.choice(NOTES)
        cells = [str(number), f"TO{number * 7919:012}", f"S{chance.randrange(2000):04}", "2024-06-15",
                 f"2024-06-15 {number % 24:02}:{number % 60:02}:07", f"13{chance.randrange(10**9):09}",
                 f"{chance.randrange(200000) / 100:.2f}", "pos", f"SKU{chance.randrange(10**6):07}",
                 chance.choice(PRODUCTS), str(1 + number % 5), note]
        if number % 10 == 0:
            yield ",".join(cells), None
        cells[fault[1]] = fault[2]
        yield ",".join(cells), fault[0]


def write_orders(site: Site, lines: list[tuple[str, str | None]]) -> None:
    (site.data / "orders.csv").write_text("\n".join([HEADER, *(line for line, _ in lines)]) + "\n", encoding="utf-8")


def add_jobs(site: Site, admin: Client, stored: Stored, count: int) -> None:
    admin.call("POST", "/api/datasources", {"name": "files", "kind": "folder", "settings": {"root": str(site.data)}})
    write_orders(site, [line for line in orders(0, 10 * SAMPLE_ROWS, random.Random(1)) if line[1] is None])
    for number in range(1, count + 1):
        name = f"orders_{number:02}"
        job = admin.call("POST", "/api/jobs", {"name": name, "document": json.dumps(document(9000))})["id"]
        stored.jobs[name] = job
        for version in range(2, VERSIONS + 1):
            body = {"base_version": version - 1, "document": json.dumps(document(9000 + version))}
            admin.call("POST", f"/api/jobs/{job}/versions", body)
        admin.call("POST", f"/api/jobs/{job}/publish", {"version": VERSIONS})
        # On leap days, so that none starts meanwhile.
        admin.call("POST", "/api/schedules", {"job": job, "cron": "0 2 29 2 *", "zone": ZONE})


def add_others(site: Site, admin: Client, stored: Stored) -> None:
    """A sample, a request for approval, a dictionary and two more users."""
    job = f"/api/jobs/{stored.busiest_id}"
    stored.sample = admin.call("POST", f"{job}/samples?name=orders.csv", (site.data / "orders.csv").read_bytes())["id"]
    editor = admin.as_new_user("editor", "editor")
    admin.as_new_user("viewer", "viewer")
    admin.call("PUT", "/api/approval-policy", {"required": True})
    editor.call("POST", f"{job}/publish", {"version": VERSIONS - 1})
    stored.approval = admin.call("GET", "/api/approvals")["items"][0]["id"]
    admin.call("POST", "/api/dictionaries", {"name": "stores"})
    entries = "key,value\n" + "".join(f"S{number:04},门店{number}\n" for number in range(DICTIONARY_ENTRIES))
    admin.call("POST", "/api/dictionaries/stores/import?mode=replace&revision=1", entries.encode())


def add_runs(site: Site, stored: Stored, count: int) -> None:
    """Made up, each with its launch. The first job has half of them."""
    first, *others = stored.jobs
    turns = [name for other in others for name in (first, other)] or [first]
    script = site.folder / "fill.lua"
    script.write_text(FILL)
    options = json.dumps({"runs": count, "jobs": turns, "days": 89})  # so that none expires meanwhile
    stored.runs = json.loads(site.command("exec", script, site.home / "history.db", options, cwd=ROOT))
    kept = {run["run"] for job in stored.jobs
            for run in [run for run in stored.runs if run["job"] == job][1 - LAUNCHES_OF_A_JOB:]}
    stored.launches = [run for run in stored.runs if run["run"] in kept]
    rows = [{**run, "job": stored.jobs[run["job"]], "version": VERSIONS} for run in stored.launches]
    with closing(sqlite3.connect(site.home / "console/console.db")) as db, db:
        db.executemany(
            """INSERT INTO launches (kind, job_id, params, flags, origin, by_admin, schedule_id, slot, state, version,
                 run, queued_at, started_at, ended_at)
               SELECT 'run', job_id, '{}', '{}', 'schedule', 1, id, :started, :status, :version,
                 :run, :started, :started, :started + 1 FROM schedules WHERE job_id = :job""", rows)


def add_dirty_rows(site: Site, stored: Stored, count: int) -> None:
    """By real runs from the command line, of the jobs in turn."""
    chance, names = random.Random(7), list(stored.jobs)
    turns = min(DIRTY_RUNS, count // 100)
    for turn in range(turns):
        name, lines = names[turn % len(names)], list(orders(len(stored.dirty), (count + turn) // turns, chance))
        write_orders(site, lines)
        job = {**document(9000), "name": name, "from": "orders.csv", "to": "clean.csv"}
        (site.data / "job.json").write_text(json.dumps(job))
        summary = json.loads(site.command("job.json", "--quiet", "--summary", "-"))
        stored.runs.append({"run": summary["run"], "job": name, "status": summary["status"]})
        stored.dirty += [DirtyRow(name, summary["run"], rule, line) for line, rule in lines if rule]


def add_backfill(admin: Client, stored: Stored) -> None:
    """Of one slot and of clean rows, for a launch that has a log."""
    schedule = admin.call("GET", f"/api/schedules?job={stored.busiest_id}")["items"][0]["id"]
    terms = {"schedule": schedule, "from": "2024-02-28", "to": "2024-02-28"}
    stored.backfill = admin.call("POST", "/api/backfills", terms)["id"]
    until("the backfill", lambda: admin.call("GET", "/api/launches?state=active")["total"] == 0)
    stored.launched, = admin.call("GET", f"/api/launches?backfill={stored.backfill}")["items"]
    stored.runs.append({"run": stored.launched["run"], "job": stored.busiest, "status": "ok"})
    stored.launches.append(stored.runs[-1])
