-- `traced` is JSON, and can always be made again.
return [[
CREATE TABLE lineages (
  job_id INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  version INTEGER NOT NULL, traced_at REAL NOT NULL, traced TEXT NOT NULL
);
]]
