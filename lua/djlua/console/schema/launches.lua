-- The queue, and what fills it. docs/console-schedules.md says what the states mean.
return [[
CREATE TABLE workplace (id INTEGER PRIMARY KEY CHECK (id = 1), folder TEXT NOT NULL,
  max_runs INTEGER NOT NULL, threads INTEGER NOT NULL, memory INTEGER NOT NULL);

-- Its slots up to `seen_until` have been dealt with. None before `since` ever runs, whatever the clock does.
CREATE TABLE schedules (
  id INTEGER PRIMARY KEY AUTOINCREMENT, job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  cron TEXT NOT NULL, zone TEXT NOT NULL, missed TEXT NOT NULL, overlap TEXT NOT NULL,
  dates TEXT NOT NULL, params TEXT NOT NULL, by_admin INTEGER NOT NULL, paused INTEGER NOT NULL,
  since REAL NOT NULL, seen_until REAL NOT NULL, next_at INTEGER, problem TEXT,
  updated_by TEXT NOT NULL, updated_at REAL NOT NULL
);
CREATE INDEX schedules_by_job ON schedules (job_id);
CREATE TRIGGER archiving_pauses AFTER UPDATE OF archived ON jobs WHEN new.archived BEGIN
  UPDATE schedules SET paused = 1 WHERE job_id = new.id;
END;

-- A slot that has been queued. `day` is the one that it was named for, in days since 1970.
CREATE TABLE claims (
  schedule_id INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE, at INTEGER NOT NULL, day INTEGER NOT NULL,
  PRIMARY KEY (schedule_id, day, at)
) WITHOUT ROWID;

CREATE TABLE backfills (
  id INTEGER PRIMARY KEY AUTOINCREMENT, job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  schedule_id INTEGER REFERENCES schedules ON DELETE SET NULL, first_date TEXT NOT NULL, last_date TEXT NOT NULL,
  on_failure TEXT NOT NULL, started_by TEXT NOT NULL, created_at REAL NOT NULL
);

CREATE TABLE launches (
  id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  params TEXT NOT NULL, flags TEXT NOT NULL, task TEXT,
  origin TEXT NOT NULL, started_by TEXT, by_admin INTEGER NOT NULL,
  schedule_id INTEGER REFERENCES schedules ON DELETE SET NULL, backfill_id INTEGER REFERENCES backfills,
  slot INTEGER, day INTEGER, last_slot INTEGER, slots INTEGER,
  state TEXT NOT NULL, reason TEXT, error TEXT, version INTEGER, run TEXT, pid INTEGER,
  queued_at REAL NOT NULL, started_at REAL, ended_at REAL,
  cancelled_by TEXT, is_forced INTEGER NOT NULL DEFAULT 0, needs_alert INTEGER NOT NULL DEFAULT 0,
  progress TEXT, result TEXT
);
CREATE UNIQUE INDEX launches_running ON launches (job_id) WHERE state = 'running';
CREATE INDEX launches_queued ON launches (job_id, id) WHERE state = 'queued';
CREATE INDEX launches_to_alert ON launches (id) WHERE needs_alert;
CREATE INDEX launches_by_job ON launches (job_id, id);
CREATE INDEX launches_by_run ON launches (run);
CREATE INDEX launches_by_slot ON launches (schedule_id, slot);
CREATE INDEX launches_by_backfill ON launches (backfill_id) WHERE backfill_id IS NOT NULL;

-- `launch_id` is its latest. `retry_at` is set once the end of that has been judged.
CREATE TABLE streams (
  job_id INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, is_wanted INTEGER NOT NULL,
  params TEXT NOT NULL, by_admin INTEGER NOT NULL, changed_by TEXT, changed_at REAL NOT NULL,
  launch_id INTEGER REFERENCES launches ON DELETE SET NULL, failures INTEGER NOT NULL, retry_at REAL,
  restarts INTEGER NOT NULL DEFAULT 0
);
]]
