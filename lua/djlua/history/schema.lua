-- The tables of history.db. docs/history.md says what each column means.

local FIRST = [[
CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  run TEXT NOT NULL, attempt INTEGER NOT NULL, job TEXT NOT NULL, command TEXT NOT NULL,
  script TEXT, params TEXT NOT NULL, host TEXT NOT NULL, started REAL NOT NULL,
  status TEXT NOT NULL, error TEXT, warnings TEXT NOT NULL, seconds REAL NOT NULL, updated REAL NOT NULL
);
CREATE INDEX runs_by_name ON runs (run);
CREATE INDEX runs_by_job ON runs (job, started);
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX runs_by_update ON runs (updated);
CREATE INDEX runs_under_way ON runs (id) WHERE status = 'running';

CREATE TABLE steps (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL, name TEXT,
  status TEXT NOT NULL, error TEXT, tries INTEGER NOT NULL, seconds REAL, is_endless INTEGER,
  is_incremental INTEGER, source TEXT, source_stamp TEXT, target TEXT, dirty_to TEXT, work TEXT,
  PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE TABLE periods (
  id INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, step INTEGER NOT NULL, serial INTEGER NOT NULL,
  started REAL NOT NULL,
  read INTEGER NOT NULL, added INTEGER NOT NULL, written INTEGER NOT NULL, dirty INTEGER NOT NULL,
  dropped INTEGER NOT NULL, resumed INTEGER NOT NULL,
  UNIQUE (run_id, step, serial)
);
CREATE INDEX periods_by_start ON periods (started);

CREATE TABLE rules (
  period_id INTEGER NOT NULL REFERENCES periods ON DELETE CASCADE, position INTEGER NOT NULL,
  name TEXT NOT NULL, route TEXT, level TEXT NOT NULL, fields TEXT NOT NULL, finds_repeats INTEGER,
  rejected INTEGER NOT NULL, dirty INTEGER NOT NULL, dropped INTEGER NOT NULL, changed INTEGER NOT NULL,
  seconds REAL NOT NULL, diagnosis TEXT, reasons TEXT, samples TEXT,
  PRIMARY KEY (period_id, position)
);

CREATE TABLE checks (
  period_id INTEGER NOT NULL REFERENCES periods ON DELETE CASCADE, position INTEGER NOT NULL,
  name TEXT NOT NULL, kind TEXT, level TEXT, fields TEXT, status TEXT, judged INTEGER, offending INTEGER,
  value TEXT, "limit" TEXT, reason TEXT, rows_to TEXT, label TEXT, seconds REAL,
  PRIMARY KEY (period_id, position)
) WITHOUT ROWID;

CREATE TABLE joins (
  period_id INTEGER NOT NULL REFERENCES periods ON DELETE CASCADE, position INTEGER NOT NULL,
  name TEXT NOT NULL, type TEXT NOT NULL, "with" TEXT,
  left_rows INTEGER NOT NULL, left_matched INTEGER NOT NULL, right_rows INTEGER NOT NULL,
  right_matched INTEGER NOT NULL, ambiguous INTEGER NOT NULL,
  PRIMARY KEY (period_id, position)
) WITHOUT ROWID;

CREATE TABLE measures (
  period_id INTEGER NOT NULL REFERENCES periods ON DELETE CASCADE, name TEXT NOT NULL, value TEXT NOT NULL,
  PRIMARY KEY (period_id, name)
) WITHOUT ROWID;
]]

---@type djlua.SqliteSchema
return { application = 0x646A6C68, migrations = { FIRST } } -- "djlh"
