-- Reads history.db. Times are seconds since 1970, and what is not known is nil.
local C = require "djlua.c"
local Sqlite = require "djlua.sqlite"
local history = require "djlua.history"
local json = require "djlua.std.json"
local period = require "djlua.history.period"
local presence = require "djlua.history.presence"
local schema = require "djlua.history.schema"
local tables = require "djlua.tables"
local totals = require "djlua.history.totals"

---@alias djlua.RunStatus "running"|"ok"|"blocked"|"failed"|"killed"

---@class djlua.PastRun
---@field id integer
---@field run string
---@field attempt integer From 1. A `--resume` is the next attempt at the same run.
---@field job string
---@field command "run"|"copy"|"replay"
---@field script string?
---@field params table<string, string>
---@field host string
---@field started number
---@field seconds number
---@field status djlua.RunStatus
---@field error string?
---@field warnings string[]
---@field read number
---@field added number
---@field written number
---@field dirty number
---@field dropped number
---@field resumed number
---@field steps djlua.PastStep[]? For the caller to fill in.

---@class djlua.PastStep: djlua.StepRecord
---@field name string? Unless the job has no steps.
---@field status djlua.RunStatus|"waiting"|"skipped"|"done_earlier"|"held"|"withheld"
---@field error string?
---@field tries integer
---@field total djlua.Period

---@class djlua.FiledPeriod: djlua.Period, djlua.StepRecord
---@field id integer
---@field started number
---@field run string
---@field attempt integer
---@field job string
---@field command "run"|"copy"|"replay"
---@field step string?
---@field status djlua.RunStatus Of the step.
---@field error string?

---@class djlua.HistoryFilter
---@field since number?
---@field before number?
---@field job string?
---@field status string?
---@field limit integer?
---@field run string? The start of an id, or of its last part.
---@field offset integer?

---@class djlua.HistoryReader
---@field db djlua.Sqlite
---@field gone string? While it reads, as JSON: how the runs ended whose end will never be recorded.
local Reader = {}
Reader.__index = Reader

local WAIT = 2
local JSON_COLUMNS = { "fields", "params", "warnings", "reasons", "samples" }
local BOOLEAN_COLUMNS = { "is_endless", "is_incremental", "finds_repeats" }

-- In each query, ?1 is `gone`.
local RUN_STATUS, STEP_STATUS = presence.RUN_STATUS, presence.STEP_STATUS
local STEP_FACTS = "s.error, s.is_endless, s.is_incremental, s.source, s.source_stamp, s.target, s.dirty_to, s.work"
local RULE_COLUMNS = [[
  name, route, level, fields, finds_repeats, rejected, dirty, dropped, changed, seconds, diagnosis, reasons]]

---@param row table
---@return any
local function decoded(row)
  for _, name in ipairs(JSON_COLUMNS) do
    row[name] = row[name] and json.decode(row[name])
  end
  for _, name in ipairs(BOOLEAN_COLUMNS) do
    row[name] = row[name] == 1 or nil
  end
  row.period_id, row.position = nil, nil
  return row
end

---Raises if the file is damaged, or of a later version.
---@param path string?
---@return djlua.HistoryReader? # Unless nothing was ever recorded.
function Reader.open(path)
  path = path or history.path()
  if C.file_stamp(path) == 0 then return nil end
  local db = Sqlite.open(path, { wait = WAIT })
  if db:version(schema) == 0 then return db:close() end -- every version has the tables that are read here
  return setmetatable({ db = db }, Reader)
end

function Reader:close() self.db:close() end

---A run records its end before it lets go of its lock. So if the lock was free before the snapshot, and the run is
---running in it, it was killed. All that `work` reads is of one moment.
---@generic T
---@param work fun(): T
---@return T
function Reader:read(work)
  if self.gone then return work() end
  local members = {}
  for id, status in pairs(presence.gone(self.db)) do
    members[#members + 1], members[#members + 2] = tostring(id), status
  end
  self.gone = json.encode(json.object(members))
  local ok, result = pcall(self.db.snapshot, self.db, work)
  self.gone = nil
  if not ok then error(result, 0) end
  return result
end

---@private
---@param sql string
---@param ... djlua.SqlValue From ?2 on.
---@return any[]
function Reader:select(sql, ...)
  local rows = self.db:all(sql, self.gone, ...)
  for _, row in ipairs(rows) do
    decoded(row)
  end
  return rows
end

---@private
---@param condition string On the period `p`, its step `s` and its run `r`.
---@param ... djlua.SqlValue
---@return djlua.FiledPeriod[]
function Reader:periods_where(condition, ...)
  local found = self:select(
    ([[SELECT p.id, p.started, p.read, p.added, p.written, p.dirty, p.dropped, p.resumed,
              r.run, r.attempt, r.job, r.command, s.name AS step, %s AS status, %s
       FROM periods p JOIN runs r ON r.id = p.run_id JOIN steps s ON s.run_id = p.run_id AND s.position = p.step
       WHERE %s ORDER BY p.started, p.run_id, p.step, p.id]]):format(STEP_STATUS, STEP_FACTS, condition),
    ...
  )
  local columns = { rules = RULE_COLUMNS, checks = "*", joins = "*" }
  for list, names in pairs(columns) do
    local sql = ("SELECT %s FROM %s WHERE period_id = ?2 ORDER BY position"):format(names, list)
    for _, each in ipairs(found) do
      each[list] = self:select(sql, each.id)
    end
  end
  return found
end

---@param filter djlua.HistoryFilter By its time and job.
---@return djlua.FiledPeriod[] # The oldest first.
function Reader:periods(filter)
  local condition = "p.started >= ?2 AND p.started < ?3 AND (?4 IS NULL OR r.job = ?4)"
  local since, before = filter.since or -math.huge, filter.before or math.huge
  return self:read(function() return self:periods_where(condition, since, before, filter.job) end)
end

local CHOSEN_RUNS = ([[
  FROM runs r
  WHERE started >= ?2 AND started < ?3 AND (?4 IS NULL OR job = ?4) AND (?5 IS NULL OR %s = ?5)
    AND (?6 IS NULL OR instr(run, ?6) = 1 OR instr(run, '-' || ?6) > 0)]]):format(RUN_STATUS)
local RUNS = ([[
  SELECT r.*, total(read) AS read, total(added) AS added, total(written) AS written, total(dirty) AS dirty,
         total(dropped) AS dropped, total(resumed) AS resumed
  FROM (
    SELECT id, run, attempt, job, command, script, params, host, started, seconds, warnings, %s AS error, %s AS status
    %s ORDER BY started DESC, id DESC LIMIT ?7 OFFSET ?8
  ) r LEFT JOIN periods ON run_id = r.id
  GROUP BY r.id ORDER BY r.started DESC, r.id DESC]]):format(presence.RUN_ERROR, RUN_STATUS, CHOSEN_RUNS)

---@param filter djlua.HistoryFilter Its limit and offset aside.
---@return integer
function Reader:count(filter)
  local since, before = filter.since or -math.huge, filter.before or math.huge
  local sql = "SELECT count(*) AS count " .. CHOSEN_RUNS
  return self:read(
    function() return self:select(sql, since, before, filter.job, filter.status, filter.run)[1].count end
  )
end

---@param filter djlua.HistoryFilter
---@return djlua.PastRun[] # The newest first.
function Reader:runs(filter)
  local since, before = filter.since or -math.huge, filter.before or math.huge
  local limit, offset = filter.limit or -1, filter.offset or 0
  return self:read(
    function() return self:select(RUNS, since, before, filter.job, filter.status, filter.run, limit, offset) end
  )
end

---@param run djlua.PastRun
---@return djlua.PastStep[]
function Reader:steps(run)
  return self:read(function()
    local steps = self:select(
      ([[SELECT s.name, %s AS status, s.tries, s.seconds, %s
         FROM steps s JOIN runs r ON r.id = s.run_id WHERE r.id = ?2 ORDER BY s.position]]):format(
        STEP_STATUS,
        STEP_FACTS
      ),
      run.id
    )
    for position, step in ipairs(steps) do
      step.total = totals(self.db, run.id, position, decoded)
    end
    return steps
  end)
end

---@return string[] # The names of all that have run.
function Reader:jobs()
  local names = {}
  for i, row in ipairs(self.db:all "SELECT DISTINCT job FROM runs ORDER BY job") do
    names[i] = row.job
  end
  return names
end

-- 43200 seconds are half a day.
local RECENT = [[
  SELECT r.id, r.run, r.started, coalesce(s.status, r.status) AS status, s.position AS step
  FROM runs r LEFT JOIN steps s ON s.run_id = r.id AND s.name = ?3
  WHERE r.job = ?2 AND r.started <= ?4 AND r.id IS NOT ?5 AND r.command <> 'replay' AND (?3 IS NULL OR s.name = ?3)
    AND coalesce(s.status, r.status) IN ('ok', 'blocked', 'failed')
    AND (?6 IS NULL OR coalesce(s.status, r.status) = ?6)
    AND (?8 IS NULL OR (?4 - r.started + 43200) % ?8 < 86400 AND ?4 - r.started > 43200)
    AND EXISTS (SELECT 1 FROM periods WHERE run_id = r.id AND (?3 IS NULL OR step = s.position))
    AND NOT EXISTS (SELECT 1 FROM steps WHERE run_id = r.id AND is_endless AND (?3 IS NULL OR name = ?3))
  ORDER BY r.started DESC, r.id DESC LIMIT ?7]]

---@class djlua.RecentFilter
---@field job string
---@field step string?
---@field limit integer
---@field status "ok"|"blocked"|"failed"|nil Only those that ended so.
---@field cycle integer? Only those that started a multiple of so many seconds earlier, give or take half a day.
---@field before number?
---@field except integer? An id.

---@private
---@param period_id integer?
---@return table<string, string>
function Reader:measures(period_id)
  local measures = {}
  for _, row in ipairs(self.db:all("SELECT name, value FROM measures WHERE period_id = ?", period_id)) do
    measures[row.name] = row.value
  end
  return measures
end

---See history.search.
---@param filter djlua.RecentFilter
---@return djlua.RecentRun[]
function Reader:recent(filter)
  return self:read(function()
    local runs = self:select(
      RECENT,
      filter.job,
      filter.step,
      filter.before,
      filter.except,
      filter.status,
      filter.limit,
      filter.cycle
    )
    for i, run in ipairs(runs) do
      local periods = self:periods_where("p.run_id = ?2 AND (?3 IS NULL OR p.step = ?3)", run.id, run.step)
      local only = #periods == 1 and periods[1] or {}
      runs[i] = tables.merge(period.sum(periods), {
        run = run.run,
        started = run.started,
        status = run.status,
        is_incremental = only.is_incremental,
        source_stamp = only.source_stamp,
        work = only.work,
        measures = self:measures(only.id),
      })
    end
    return runs
  end)
end

return Reader
