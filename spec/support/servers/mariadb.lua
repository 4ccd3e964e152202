-- A MariaDB server whose root has no password. spec/support/servers/mysql.lua gives MySQL the same methods.
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local Database = {}
Database.__index = Database

local mariadb = {}

local SMALL = "--innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=2 --skip-name-resolve"
local AS_ROOT = server.run("id -u"):match "%d+" == "0" and " --user=root" or ""

-- `kind` has the server's `program` with its flags, and the command to `install` its folder.
-- The database `test` is empty.
function mariadb.start_kind(kind, flags)
  local self = setmetatable({ process = server.new(), kind = kind, flags = flags or "" }, Database)
  self.port, self.folder, self.socket = self.process.port, self.process.folder, self.process.folder .. "/socket"
  -- A server that starts removes the temporary tables in its tmpdir, whoever made them.
  server.run(("%s --datadir=%s/data --tmpdir=%s%s"):format(kind.install, self.folder, self.folder, AS_ROOT))
  self:start()
  self:sql("DROP DATABASE IF EXISTS test; CREATE DATABASE test CHARACTER SET utf8mb4", "mysql")
  return self
end

local MARIADB = {
  install = "mariadb-install-db --no-defaults --auth-root-authentication-method=normal --skip-test-db"
    .. " --skip-name-resolve --innodb-log-file-size=8M",
  program = 'env PATH="$PATH:/usr/sbin" mariadbd --no-defaults --innodb-log-file-size=8M',
}

-- `flags` are further ones for the server.
function mariadb.start(flags) return mariadb.start_kind(MARIADB, flags) end

-- The command of the `mariadb` client, logged in as root.
function Database:client(database)
  return ("mariadb --no-defaults --socket=%s -uroot --default-character-set=utf8mb4 --local-infile %s"):format(
    self.socket,
    database or "test"
  )
end

-- Starts it again after `stop` or `kill`, on the same port and data, and waits until it answers.
function Database:start(flags)
  self.flags = flags or self.flags
  self.process:start(
    ("%s --datadir=%s/data --socket=%s --pid-file=server.pid --bind-address=127.0.0.1 --port=%d %s%s %s"):format(
      self.kind.program .. " --tmpdir=" .. self.folder,
      self.folder,
      self.socket,
      self.port,
      SMALL,
      AS_ROOT,
      self.flags
    )
  )
  server.await("the database", function()
    assert(not self.process:status(), self.process:log())
    return select(2, server.shell(self:client "mysql" .. " -e 'SELECT 1'"))
  end)
end

function Database:stop() self.process:stop "TERM" end

function Database:kill() self.process:stop "KILL" end

function Database:restart(flags)
  self:stop()
  self:start(flags)
end

-- Ends it, and removes its folder.
function Database:remove() self.process:remove() end

-- Runs statements that must succeed. Gives their rows as lines with tabs between the values, and no last line feed.
function Database:sql(statements, database)
  local path = self.folder .. "/statements.sql"
  local file = assert(io.open(path, "wb"))
  file:write(statements)
  file:close()
  return (server.run(self:client(database) .. " --batch --skip-column-names <" .. sandbox.quote(path)):gsub("\n$", ""))
end

-- Empties the database `test`.
function Database:reset() self:sql("DROP DATABASE test; CREATE DATABASE test CHARACTER SET utf8mb4", "mysql") end

-- `query` is text such as "table=orders&split=id".
function Database:url(database, query)
  return ("mysql://root@127.0.0.1:%d/%s%s"):format(self.port, database or "test", query and "?" .. query or "")
end

return mariadb
