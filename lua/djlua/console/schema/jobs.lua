return [[
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  description TEXT NOT NULL DEFAULT '',
  approval TEXT NOT NULL DEFAULT 'default' CHECK (approval IN ('default', 'required', 'waived')),
  archived INTEGER NOT NULL DEFAULT 0,
  latest_version INTEGER NOT NULL DEFAULT 0,
  published_version INTEGER,
  updated_at REAL NOT NULL,
  updated_by TEXT NOT NULL
);

-- `facts` is JSON: what was learned of the document when it was saved (console/jobs/versions.lua).
CREATE TABLE job_versions (
  job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  version INTEGER NOT NULL,
  is_script INTEGER NOT NULL,
  note TEXT NOT NULL,
  author TEXT NOT NULL,
  created_at REAL NOT NULL,
  facts TEXT NOT NULL,
  document TEXT NOT NULL,
  PRIMARY KEY (job_id, version)
);
CREATE TRIGGER job_versions_stay BEFORE UPDATE ON job_versions
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;

CREATE TABLE job_publications (
  job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  version INTEGER NOT NULL,
  published_by TEXT NOT NULL,
  published_at REAL NOT NULL
);
CREATE INDEX job_publications_by_version ON job_publications (job_id, version);

CREATE TABLE job_uses (
  job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (kind, name, job_id, version)
) WITHOUT ROWID;

CREATE TABLE job_approvals (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  version INTEGER NOT NULL,
  base_version INTEGER,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  note TEXT NOT NULL,
  params TEXT NOT NULL,
  requested_by TEXT NOT NULL,
  requested_at REAL NOT NULL,
  decided_by TEXT,
  decided_at REAL,
  reply TEXT
);
CREATE UNIQUE INDEX job_approvals_pending ON job_approvals (job_id) WHERE state = 'pending';

CREATE TABLE job_approval_policy (required INTEGER NOT NULL);
INSERT INTO job_approval_policy VALUES (0);

-- `file` is in the folder samples/v1. `zones` is JSON: those of its timestamps, by field, which the file does not keep.
CREATE TABLE job_samples (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  name TEXT NOT NULL,
  origin TEXT NOT NULL,
  step TEXT,
  file TEXT NOT NULL,
  zones TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  created_by TEXT NOT NULL,
  created_at REAL NOT NULL
);
CREATE INDEX job_samples_by_job ON job_samples (job_id);
]]
