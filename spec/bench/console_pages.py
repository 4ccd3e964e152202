"""Each page of the app as the requests that it makes, with what each must answer. console_dirty.py has the rest."""
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from console_store import DICTIONARY_ENTRIES, SAMPLE_ROWS, VERSIONS, ZONE, Stored, document

PAGE, OVERVIEW_DAYS = 25, 7


@dataclass(frozen=True)
class Ask:
    """A GET, or with a body a POST. `pick` takes from the answer what must be as expected."""
    path: str
    pick: Callable[[Any], object]
    expected: object
    body: object = None
    wave: int = 1  # the app sends it once the earlier waves are answered
    read: Callable[[bytes], Any] = json.loads


@dataclass(frozen=True)
class Page:
    name: str
    asks: list[Ask]
    user: str = "admin"


def url(path: str, **query: object) -> str:
    return f"{path}?{urlencode(query)}"


def total(path: str, expected: int) -> Ask:
    return Ask(path, lambda answer: answer["total"], expected)


def having(path: str, key: str, expected: object) -> Ask:
    return Ask(path, lambda answer: answer[key], expected)


def offering(path: str, items: str, key: str, value: str) -> Ask:
    return Ask(path, lambda answer: value in [item[key] for item in answer[items]], True)


def runs(stored: Stored, is_last: bool = False, **wanted: str) -> Ask:
    found = [run["run"] for run in reversed(stored.runs) if all(run[key] == wanted[key] for key in wanted)]
    offset = max(len(found) - PAGE, 0) if is_last else 0
    return Ask(url("/api/runs", limit=PAGE, offset=offset, zone=ZONE, **wanted),
               lambda answer: (answer["total"], [run["run"] for run in answer["items"]]),
               (len(found), found[offset:offset + PAGE]))


def runs_within(stored: Stored, days: int, job: str | None = None) -> list[dict[str, Any]]:
    """A run with no time was really made, a moment ago."""
    zone = ZoneInfo(ZONE)
    since = datetime.combine(datetime.now(zone).date() - timedelta(days - 1), time(), zone).timestamp()
    return [run for run in stored.runs if run.get("started", since) >= since and job in (None, run["job"])]


def troubled(stored: Stored, days: int, job: str | None = None) -> int:
    return sum(run["status"] != "ok" for run in runs_within(stored, days, job))


def report(stored: Stored, days: int, **wanted: str) -> Ask:
    job = wanted.get("job")
    return Ask(url("/api/report", days=days, zone=ZONE, **wanted), lambda answer: (
        len(answer["days"]), sum(day["troubled_runs"] for day in answer["days"]), answer["totals"]["runs"],
        sum(rule["dirty"] for rule in answer["rules"]) == answer["totals"]["dirty"] > 0),
        (days, troubled(stored, days, job), len(runs_within(stored, days, job)), True))


def mentioning(path: str, phrases: list[str]) -> Ask:
    return Ask(path, lambda text: [phrase for phrase in phrases if phrase not in text], [], read=bytes.decode)


def watching(stored: Stored, job: Ask) -> list[Page]:
    names = total("/api/history/jobs?limit=500", len(stored.jobs))
    oldest, latest = stored.launches[0], stored.runs[-1]
    overview = Ask(url("/api/overview", zone=ZONE), lambda answer: (
        sum(day["troubled_runs"] for day in answer["days"]), [request["id"] for request in answer["approvals"]]),
        (troubled(stored, OVERVIEW_DAYS), [stored.approval]))
    fields = Ask(f"/api/jobs/{stored.busiest_id}/lineage", lambda answer: len(answer["outputs"][0]["fields"]), 12)
    last_dirty = sum(row.run == latest["run"] for row in stored.dirty)
    return [
        Page("Overview", [overview]),
        Page("Runs", [runs(stored), names]),
        Page("Runs: the last page", [runs(stored, True), names]),
        Page("Runs: failed", [runs(stored, status="failed"), names]),
        Page("Runs: none has the status", [runs(stored, status="killed"), names]),
        Page("A run: an old one", [having(f"/api/runs/{oldest['run']}", "status", oldest["status"]),
                                   total(url("/api/launches", run=oldest["run"], limit=1), 1)]),
        Page("A run: the latest", [having(f"/api/runs/{latest['run']}", "dirty", last_dirty)]),
        Page("Report: 30 days", [report(stored, 30), names]),
        Page("Report: 90 days", [report(stored, 90), names]),
        Page("Report: 90 days, as a file", [mentioning(url("/api/report/page", days=90, zone=ZONE), [
            f"{len(runs_within(stored, 90)):,}", *stored.jobs, "</html>"])]),
        Page("Metrics", [mentioning("/metrics", [f'"{name}"' for name in stored.jobs])]),
        Page("Lineage", [Ask("/api/lineage", lambda answer: {one["name"] for one in answer["jobs"]}, {*stored.jobs})]),
        Page("Job: runs, the last page", [job, runs(stored, True, job=stored.busiest)]),
        Page("Job: report, 90 days", [job, report(stored, 90, job=stored.busiest)]),
        Page("Job: lineage", [job, fields]),
    ]


def building(stored: Stored, job: Ask) -> list[Page]:
    path, approval = job.path, f"/api/approvals/{stored.approval}"
    draft = {"document": json.dumps(document(9000)), "sample": stored.sample}
    samples = total(f"{path}/samples", 1)
    resources = [offering("/api/catalog", "rules", "name", "money"), total("/api/datasources?limit=500", 1),
                 offering("/api/datasource-kinds", "items", "kind", "folder"), total("/api/dictionaries?limit=500", 1),
                 total("/api/channels?limit=500", 0)]
    tried = [Ask(f"{path}/validation", lambda answer: answer["valid"], True, draft, wave=2),
             Ask(f"{path}/trial", lambda answer: answer["read"], SAMPLE_ROWS, draft, wave=2)]
    version = having(f"{path}/versions/{VERSIONS}", "is_published", True)
    return [
        Page("Jobs", [total("/api/jobs", len(stored.jobs))]),
        Page("Job: canvas, with a trial", [job, samples, *resources, *tried]),
        Page("Job: versions", [job, samples, version, total(f"{path}/versions", VERSIONS),
                               Ask(f"{path}/diff?from=1&to={VERSIONS}", lambda answer: len(answer["changes"]), 1)]),
        Page("Approvals", [total("/api/approvals", 1), having("/api/approval-policy", "required", True)]),
        Page("An approval, with its effect", [
            having(approval, "version", VERSIONS - 1), samples, version,
            Ask(f"{approval}/effect", lambda answer: answer["read"], SAMPLE_ROWS, {"sample": stored.sample}, wave=2)]),
    ]


def running(stored: Stored, job: Ask) -> list[Page]:
    launch, number = f"/api/launches/{stored.launched['id']}", stored.busiest_id
    around = [total("/api/launches?state=active", 0), total("/api/backfills", 1),
              Ask("/api/queue", lambda answer: answer["max_runs"] > 0, True)]
    count, own = len(stored.launches), sum(run["job"] == stored.busiest for run in stored.launches)
    log = Ask(f"{launch}/log", lambda answer: any(stored.busiest in line["text"] for line in answer["lines"]), True)

    def ended(**query: object) -> str:
        return url("/api/launches", limit=PAGE, **query)

    return [
        Page("Schedules", [total("/api/schedules", len(stored.jobs))]),
        Page("Streams", [total("/api/streams", 0)]),
        Page("Activity", [total(ended(state="ended"), count), *around]),
        Page("Activity: the last page", [
            total(ended(state="ended", offset=max(count - PAGE, 0)), count), *around]),
        Page("Activity: failed", [
            total(ended(state="failed"), sum(run["status"] == "failed" for run in stored.launches)), *around]),
        Page("A launch", [having(launch, "state", "ok"), log]),
        Page("A backfill", [having(f"/api/backfills/{stored.backfill}", "total", 1),
                            total(ended(backfill=stored.backfill), 1)]),
        Page("Job: schedules", [job, total(f"/api/schedules?job={number}", 1), total(f"/api/streams?job={number}", 0),
                                total(ended(job=number), own)]),
    ]


def managing(stored: Stored) -> list[Page]:
    entries = "/api/dictionaries/stores/entries"
    return [
        Page("Any page: the session", [Ask("/api/session", lambda answer: answer["user"]["name"], "admin")]),
        Page("Data sources", [total("/api/datasources", 1),
                              offering("/api/datasource-kinds", "items", "kind", "mysql")]),
        Page("Dictionaries", [total("/api/dictionaries", 1)]),
        Page("A dictionary", [having("/api/dictionaries/stores", "entries", DICTIONARY_ENTRIES),
                              total(entries, DICTIONARY_ENTRIES), total(url(entries, search="门店1999"), 1)]),
        Page("Packs", [offering("/api/packs", "items", "name", "core"),
                       offering("/api/packs/core", "members", "name", "money")]),
        Page("Alert channels", [total("/api/channels", 0), offering("/api/channel-types", "items", "type", "email")]),
        Page("Users", [total("/api/users", 3)]),
        Page("Account", [total("/api/tokens", 0)]),
        Page("Audit log", [offering("/api/audit", "items", "user", "admin"),
                           total("/api/audit?action=job.create", len(stored.jobs))]),
        Page("API reference", [Ask("/api/openapi.json", lambda answer: "/api/dirty" in answer["paths"], True)]),
    ]


def job_frame(stored: Stored) -> Ask:
    return Ask(f"/api/jobs/{stored.busiest_id}", lambda answer: answer["published_version"], VERSIONS, wave=0)


def pages(stored: Stored) -> list[Page]:
    job = job_frame(stored)
    return watching(stored, job) + building(stored, job) + running(stored, job) + managing(stored)
