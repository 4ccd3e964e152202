-- A connection to one of the program's own SQLite files. Values are always bound, never spelled into the SQL.
local ffi = require "ffi"
local C = require "djlua.c"
local fault = require "djlua.fault"
local new_table = require "table.new"
local tables = require "djlua.tables"

---@alias djlua.SqlValue string|number|boolean|ffi.cdata*|nil A boolean is stored as 1 or 0, and a Text as a blob.

---@class djlua.Sqlite Whatever fails raises a Fault that names the file.
---@field path string
---@field private handle any
---@field private statements table<string, any> By their SQL.
local Sqlite = {}
Sqlite.__index = Sqlite

---@type any, any, any
local problem, column_count, Cells = ffi.new "Error", ffi.new "int[1]", ffi.typeof "Cell[?]"

---@private
---@param status any
function Sqlite:check(status)
  if status == C.OK then return end
  local message = ffi.string(problem.message)
  local is_damaged = message:find "malformed" or message:find "not a database"
  fault.fail("%s: %s%s", self.path, message, is_damaged and "; move it away, and a new one is started" or "")
end

---@param path string
---@param options { writes: boolean?, wait: number } It waits for others' locks for that many seconds in all.
---@return djlua.Sqlite
function Sqlite.open(path, options)
  local opened = ffi.new "LocalDb *[1]"
  local status = C.local_db_open(path, options.writes or false, options.wait * 1000, opened, problem)
  local self = setmetatable({ path = path, handle = ffi.gc(opened[0], C.local_db_close), statements = {} }, Sqlite)
  self:check(status)
  return self
end

---@private
---@return any
function Sqlite:connection() return self.handle or fault.fail("%s: the connection is closed", self.path) end

---@param seconds number From now on, in all.
function Sqlite:set_wait(seconds) C.local_db_set_wait(self:connection(), seconds * 1000) end

function Sqlite:close()
  if self.handle then C.local_db_close(ffi.gc(self.handle, nil)) end
  self.handle = nil
end

---@param sql string Any number of statements, with no parameters.
function Sqlite:script(sql) self:check(C.local_db_script(self:connection(), sql, problem)) end

---@param cell any
---@param value djlua.SqlValue
local function put(cell, value)
  if type(value) == "boolean" then value = value and 1 or 0 end
  if type(value) == "string" then
    cell.kind, cell.bytes, cell.length = C.CELL_TEXT, value, #value
  elseif type(value) == "number" and value % 1 == 0 and math.abs(value) <= 2 ^ 53 then
    cell.kind, cell.integer = C.CELL_INTEGER, value
  elseif type(value) == "number" then
    cell.kind, cell.real = C.CELL_FLOAT, value
  elseif type(value) == "cdata" and ffi.istype("Text", value) then
    local text = value --[[@as any]]
    cell.kind, cell.bytes, cell.length = C.CELL_BYTES, text.bytes, text.length
  elseif value ~= nil then
    error("SQLite cannot hold a " .. type(value))
  end
end

---@param cell any
---@return string|number|nil
local function value_of(cell)
  if cell.kind == C.CELL_TEXT then return cell.length > 0 and ffi.string(cell.bytes, cell.length) or "" end
  if cell.kind == C.CELL_INTEGER then return tonumber(cell.integer) end
  return cell.kind == C.CELL_FLOAT and cell.real or nil
end
Sqlite.value_of = value_of

---@private
---@param statement any Bound.
---@return any[]
function Sqlite:rows_of(statement)
  local handle, rows, names = self.handle, {}, {}
  self:check(C.local_db_step(handle, statement, column_count, problem))
  local width = column_count[0]
  for i = 1, width do
    names[i] = ffi.string(C.local_db_column_name(statement, i - 1))
  end
  local cells = Cells(width)
  while column_count[0] > 0 do
    C.local_db_row(statement, cells, width)
    local row = new_table(0, width)
    for i = 1, width do
      local value = value_of(cells[i - 1])
      if value then row[names[i]] = value end
    end
    rows[#rows + 1] = row
    self:check(C.local_db_step(handle, statement, column_count, problem))
  end
  return rows
end

---@private
---@param sql string
---@param ... djlua.SqlValue
---@return any statement
function Sqlite:bind(sql, ...)
  local handle, values, count = self:connection(), { ... }, select("#", ...)
  if not self.statements[sql] then
    local prepared = ffi.new "LocalStatement *[1]"
    self:check(C.local_db_prepare(handle, sql, prepared, problem))
    self.statements[sql] = prepared[0]
  end
  local statement, cells = self.statements[sql], Cells(count)
  for i = 1, count do
    put(cells[i - 1], values[i])
  end
  self:check(C.local_db_bind(handle, statement, cells, count, problem))
  return statement
end

---For blobs, which are not copied. A loop that is left early holds its snapshot until the connection is closed.
---@param sql string
---@param ... djlua.SqlValue
---@return fun(): any # Each row as an array of Cells, which last until the next.
function Sqlite:each(sql, ...)
  local statement, cells = self:bind(sql, ...), nil
  return function()
    self:check(C.local_db_step(self:connection(), statement, column_count, problem))
    if column_count[0] == 0 then return nil end
    cells = cells or Cells(column_count[0])
    C.local_db_row(statement, cells, column_count[0])
    return cells
  end
end

---Runs one statement to its end.
---@param sql string
---@param ... djlua.SqlValue One for each parameter.
---@return any[] rows Each by its columns' names. A null is absent.
function Sqlite:all(sql, ...) return self:rows_of(self:bind(sql, ...)) end

---@param sql string
---@param ... djlua.SqlValue
---@return any # The first row, or nil.
function Sqlite:first(sql, ...) return self:all(sql, ...)[1] end

---@param name string
---@return string
local function quoted(name) return '"' .. name:gsub('"', '""') .. '"' end

---@param into string A table.
---@param row table<string, djlua.SqlValue>
function Sqlite:insert(into, row)
  local names, values = tables.names(row), {}
  for i, name in ipairs(names) do
    names[i], values[i] = quoted(name), row[name]
  end
  local sql = ("INSERT INTO %s (%s) VALUES (%s)"):format(quoted(into), table.concat(names, ","), ("?"):rep(#names, ","))
  self:all(sql, unpack(values))
end

---@return integer # Of the row that was last inserted.
function Sqlite:last_id() return self:first("SELECT last_insert_rowid() AS id").id end

---@private
---@param begin string
---@param work fun(): any
---@return any
function Sqlite:within(begin, work)
  self:all(begin)
  local ok, result = xpcall(function()
    local value = work()
    self:all "COMMIT"
    return value
  end, fault.of)
  if ok then return result end
  pcall(self.all, self, "ROLLBACK") -- SQLite has done that itself after some errors
  error(result)
end

---Commits all that `work` writes, or if it raises none of it.
---@param work fun(): any?
---@return any
function Sqlite:transaction(work) return self:within("BEGIN IMMEDIATE", work) end

---All that `work` reads is of one moment.
---@generic T
---@param work fun(): T
---@return T
function Sqlite:snapshot(work) return self:within("BEGIN", work) end

---@class djlua.SqliteSchema
---@field application integer Marks a file as having this schema.
---@field migrations string[] The Nth takes a file from version N - 1 to N. One that has shipped never changes.

---Raises if the file is another program's, or of a version that is not yet known.
---@param schema djlua.SqliteSchema
---@return integer # 0 if it is empty.
function Sqlite:version(schema)
  local found = self:first [[
    SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects
    FROM pragma_application_id, pragma_user_version]]
  if found.objects == 0 and found.user_version == 0 then return 0 end
  if found.application_id ~= schema.application then fault.fail("%s was not made by djlua", self.path) end
  if found.user_version > #schema.migrations then
    fault.fail(
      "%s is of version %d, and this djlua knows %d: use a later one",
      self.path,
      found.user_version,
      #schema.migrations
    )
  end
  return found.user_version
end

---Brings the file to the latest version and does `work`, or else leaves it as it was. Any number of processes may do
---so at once, and of any version.
---
---With a write-ahead log no reader holds up a writer, and no commit syncs: a power cut may lose the latest ones, but
---does not damage the file.
---@param schema djlua.SqliteSchema
---@param work fun(db: djlua.Sqlite): any?
---@return any
function Sqlite:change(schema, work)
  -- An empty file has nothing to lose.
  self:all(self:version(schema) == 0 and "PRAGMA synchronous = OFF" or "PRAGMA synchronous = NORMAL")
  self:all "PRAGMA journal_mode = WAL"
  return self:transaction(function()
    for version = self:version(schema) + 1, #schema.migrations do
      self:script(schema.migrations[version])
      self:script(("PRAGMA application_id = %d; PRAGMA user_version = %d"):format(schema.application, version))
    end
    return work(self)
  end)
end

---Moves the write-ahead log into the file once it is long, since whoever opens the file reads all of the log. This is
---what syncs. If others are in the way it is left to a later call.
---@param longest number Bytes.
function Sqlite:checkpoint(longest)
  local log = io.open(self.path .. "-wal", "rb")
  if not log then return end
  local length = log:seek "end"
  log:close()
  if length <= longest then return end
  -- The first does the slow part, and keeps no writer out meanwhile.
  self:script "PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)"
end

return Sqlite
