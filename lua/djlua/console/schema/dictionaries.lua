return [[
CREATE TABLE dictionaries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  description TEXT NOT NULL,
  entries INTEGER NOT NULL DEFAULT 0,
  revision INTEGER NOT NULL,
  updated_at REAL NOT NULL,
  updated_by TEXT NOT NULL,
  filed_revision INTEGER NOT NULL DEFAULT 0, -- that the file for jobs has
  redis_id INTEGER REFERENCES datasources,
  published_revision INTEGER NOT NULL DEFAULT 0,
  published_at REAL,
  publish_failures INTEGER NOT NULL DEFAULT 0, -- in a row
  publish_error TEXT,
  publish_due REAL NOT NULL DEFAULT 0
);
CREATE TABLE dictionary_entries (
  dictionary_id INTEGER NOT NULL REFERENCES dictionaries ON DELETE CASCADE,
  code TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (dictionary_id, code)
) WITHOUT ROWID;
]]
