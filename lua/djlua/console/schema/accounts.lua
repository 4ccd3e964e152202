-- Users, and what proves that a request is theirs. Times are seconds since 1970. A `digest` is the SHA-256 of a secret.
return [[
CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE, role TEXT NOT NULL,
  password_hash TEXT NOT NULL, disabled INTEGER NOT NULL DEFAULT 0, created_at REAL NOT NULL, last_login_at REAL
);

CREATE TABLE sessions (
  digest TEXT PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users, created_at REAL NOT NULL, used_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, user_id INTEGER NOT NULL REFERENCES users,
  name TEXT NOT NULL, role TEXT NOT NULL, created_at REAL NOT NULL, expires_at REAL NOT NULL, used_at REAL
);

CREATE TABLE setup_links (digest TEXT PRIMARY KEY, user TEXT, expires_at REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE login_attempts (id INTEGER PRIMARY KEY, account TEXT NOT NULL, address TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX login_attempts_by_account ON login_attempts (account);
CREATE INDEX login_attempts_by_address ON login_attempts (address);
CREATE INDEX login_attempts_by_time ON login_attempts (at);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, user TEXT, token TEXT, address TEXT,
  action TEXT NOT NULL, subject TEXT, details TEXT
);
]]
