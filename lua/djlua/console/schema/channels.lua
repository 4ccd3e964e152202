return [[
CREATE TABLE channels (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  type TEXT NOT NULL,
  description TEXT NOT NULL,
  is_default INTEGER NOT NULL,
  host TEXT NOT NULL,         -- of its URL, which as a whole is a secret
  settings TEXT NOT NULL,     -- these three as in datasources
  sealed TEXT NOT NULL,
  secret_names TEXT NOT NULL,
  revision INTEGER NOT NULL,
  updated_at REAL NOT NULL
);
]]
