return [[
CREATE TABLE datasources (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  description TEXT NOT NULL,
  read_only INTEGER NOT NULL,
  allows_sql INTEGER NOT NULL,
  settings TEXT NOT NULL,     -- a JSON object
  sealed TEXT NOT NULL,       -- the same of the secrets, encrypted
  secret_names TEXT NOT NULL, -- a JSON list of those that are set
  revision INTEGER NOT NULL,
  updated_at REAL NOT NULL
);
]]
