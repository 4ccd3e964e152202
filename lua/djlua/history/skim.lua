-- Reads many runs quickly: what tells them apart, and each period's digest in place of its rules, checks and joins.
-- The rest is asked for an item at a time. Use one within `Reader:read`, so that all of it is of one moment.
local Sqlite = require "djlua.sqlite"
local digest = require "djlua.history.digest"
local json = require "djlua.std.json"
local presence = require "djlua.history.presence"
local store = require "djlua.history.store"
local tables = require "djlua.tables"

local value = Sqlite.value_of

---@class djlua.SkimmedRun
---@field id integer
---@field run string
---@field job string
---@field command "run"|"copy"|"replay"
---@field script string?
---@field params string As JSON, which is the same text for the same parameters.
---@field started number
---@field status djlua.RunStatus

---@class djlua.SkimmedPeriod: djlua.StepRecord
---@field id integer
---@field run djlua.SkimmedRun
---@field started number
---@field step string?
---@field status string Of the step.
---@field read number
---@field added number
---@field written number
---@field dirty number
---@field dropped number
---@field digest string

---@class djlua.Skim
---@field private reader any
---@field private kinds table<integer, table>
---@field private ids table<string, integer> Of the kinds of the digests that it made itself.
---@field private last_id integer?
local Skim = {}
Skim.__index = Skim

-- As in the reader's own queries, ?1 is the runs that are gone.
local RUNS = ("SELECT id, run, job, command, script, params, started, %s AS status FROM runs r WHERE "):format(
  presence.RUN_STATUS
)
local RUNS_BETWEEN = RUNS
  .. "started >= ?2 AND started < ?3 AND (?4 IS NULL OR job = ?4) ORDER BY started DESC, id DESC"
local PERIODS_BETWEEN = ([[
  SELECT p.id, p.run_id, p.started, p.read, p.added, p.written, p.dirty, p.dropped, %%s, s.name, %s,
         s.is_endless, s.source, s.source_stamp, s.target, s.work, s.is_incremental
  FROM periods p CROSS JOIN runs r ON r.id = p.run_id CROSS JOIN steps s ON s.run_id = p.run_id AND s.position = p.step
  WHERE p.started >= ?2 AND p.started < ?3 AND (?4 IS NULL OR r.job = ?4)
  ORDER BY p.started, p.run_id, p.step, p.id]]):format(presence.STEP_STATUS)
local KEPT_DIGEST = "(SELECT counts FROM digests_v1 WHERE period_id = p.id)"
local ENDING = ([[
  SELECT r.seconds, coalesce(s.error, %s) AS error, s.name AS step, s.source
  FROM runs r LEFT JOIN steps s ON s.run_id = r.id AND %s = ?3
  WHERE r.id = ?2 ORDER BY s.position LIMIT 1]]):format(presence.RUN_ERROR, presence.STEP_STATUS)
local FAILED_CHECKS = [[
  SELECT name FROM checks WHERE period_id = ? AND status = 'failed' AND level = 'error' ORDER BY position]]
local EVIDENCE = [[
  SELECT dirty_to, attempt, u.dirty, diagnosis, samples
  FROM rules u JOIN periods p ON p.id = u.period_id JOIN steps s ON s.run_id = p.run_id AND s.position = p.step
       JOIN runs r ON r.id = p.run_id
  WHERE u.period_id = ? AND u.position = ?]]

---@param reader djlua.HistoryReader
---@return djlua.Skim
function Skim.new(reader) return setmetatable({ reader = reader, kinds = {}, ids = {} }, Skim) end

---For a period that came a moment ago, or a file that cannot be written.
---@private
---@param period_id integer
---@param has_digests boolean
---@return string
function Skim:make_digest(period_id, has_digests)
  local db, ids = self.reader.db, self.ids
  self.last_id = self.last_id or has_digests and db:first("SELECT max(id) AS id FROM kinds_v1").id or 0
  return digest.make(db, period_id, function(facts)
    ids[facts] = ids[facts] or has_digests and (db:first("SELECT id FROM kinds_v1 WHERE facts = ?", facts) or {}).id
    if not ids[facts] then
      self.last_id = self.last_id + 1
      ids[facts], self.kinds[self.last_id] = self.last_id, json.decode(facts)
    end
    return ids[facts]
  end)
end

-- A constructor makes a table several times faster than `Sqlite:all` can, by its columns' names.

---@param cells any A row of RUNS.
---@return djlua.SkimmedRun
local function run_of(cells)
  return {
    id = value(cells[0]),
    run = value(cells[1]),
    job = value(cells[2]),
    command = value(cells[3]),
    script = value(cells[4]),
    params = value(cells[5]),
    started = value(cells[6]),
    status = value(cells[7]),
  }
end

---@param cells any A row of PERIODS_BETWEEN.
---@param run djlua.SkimmedRun
---@return djlua.SkimmedPeriod
local function period_of(cells, run)
  local period = {
    id = value(cells[0]),
    run = run,
    started = value(cells[2]),
    read = value(cells[3]),
    added = value(cells[4]),
    written = value(cells[5]),
    dirty = value(cells[6]),
    dropped = value(cells[7]),
    digest = value(cells[8]),
    step = value(cells[9]),
    status = value(cells[10]),
    is_endless = value(cells[11]) == 1,
    source = value(cells[12]),
    source_stamp = value(cells[13]),
    target = value(cells[14]),
    work = value(cells[15]),
  }
  if value(cells[16]) == 1 then period.is_incremental = true end -- a 17th key would double every table
  return period
end

---@param filter djlua.HistoryFilter By its time and job.
---@return djlua.SkimmedRun[] runs Newest first, with those that began earlier but were still counting.
---@return djlua.SkimmedPeriod[] periods Oldest first.
function Skim:between(filter)
  local db, gone, by_id, runs, older, periods = self.reader.db, self.reader.gone, {}, {}, {}, {}
  for cells in db:each(RUNS_BETWEEN, gone, filter.since, filter.before, filter.job) do
    local run = run_of(cells)
    runs[#runs + 1], by_id[run.id] = run, run
  end
  local has_digests = store.has_digests(db)
  local sql = PERIODS_BETWEEN:format(has_digests and KEPT_DIGEST or "NULL")
  for cells in db:each(sql, gone, filter.since, filter.before, filter.job) do
    local id = value(cells[1]) --[[@as integer]]
    if not by_id[id] then
      by_id[id] = db:first(RUNS .. "id = ?2", gone, id)
      older[#older + 1] = by_id[id]
    end
    local period = period_of(cells, by_id[id])
    periods[#periods + 1], period.digest = period, period.digest or self:make_digest(period.id, has_digests)
  end
  tables.sort_down(older, function(run) return run.started end)
  return older[1] and tables.joined(runs, older) or runs, periods
end

---@param id integer As a digest has it.
---@return any # What names a rule, a reason, a check or a join.
function Skim:kind(id)
  local kind = self.kinds[id] or json.decode(self.reader.db:first("SELECT facts FROM kinds_v1 WHERE id = ?", id).facts)
  self.kinds[id] = kind
  return kind
end

---@param run djlua.SkimmedRun
---@return { seconds: number, error: string?, step: string?, source: string? } # Of the first step that ended as it did.
function Skim:ending(run) return self.reader.db:first(ENDING, self.reader.gone, run.id, run.status) end

---@param period djlua.SkimmedPeriod
---@return { name: string }[]
function Skim:blocking_checks(period) return self.reader.db:all(FAILED_CHECKS, period.id) end

---@param period djlua.SkimmedPeriod
---@param position integer
---@return table # As in a report.
function Skim:check(period, position)
  local check = self.reader.db:first("SELECT * FROM checks WHERE period_id = ? AND position = ?", period.id, position)
  check.fields = json.decode(check.fields)
  return check
end

---Its samples are left as JSON.
---@param period djlua.SkimmedPeriod
---@param position integer Of a rule.
---@return { dirty_to: string?, attempt: integer, dirty: number, diagnosis: string?, samples: string? }
function Skim:evidence(period, position) return self.reader.db:first(EVIDENCE, period.id, position) end

return Skim
