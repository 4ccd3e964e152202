-- The states of a launch, and every move between them:
--
--   queued -> running -> ok | blocked | failed | cancelled | killed
--   queued -> cancelled | failed
--
-- Only its keeper makes it running, and none ever goes back, so none starts twice.
local json = require "djlua.std.json"
local report = require "djlua.run.report"
local store = require "djlua.console.store"

local queue = {}

---@alias djlua.LaunchState "queued"|"running"|"ok"|"blocked"|"failed"|"cancelled"|"killed"|"skipped"

---@class djlua.LaunchSpec
---@field kind "run"|"stream"|"replay"
---@field job integer
---@field params? table<string, string>
---@field flags? { step: string?, run: string?, resume: boolean?, restart: boolean?, optional: string[]? } The job
---need not read the parameters that are `optional`.
---@field task? { module: string, input: any } See launches/worker.lua.
---@field by? string
---@field by_admin? boolean Who gave the parameters.
---@field trigger? "manual"|"schedule"|"backfill"|"stream"
---@field schedule? integer
---@field backfill? integer
---@field slot? integer
---@field day? integer

---@class djlua.LaunchEnding
---@field state djlua.LaunchState
---@field reason string? A code.
---@field error string?
---@field run string?
---@field progress string?
---@field result string?
---@field needs_alert boolean? No run was there to send one.

queue.ACTIVE = "state IN ('queued', 'running')"

---@return string
function queue.new_run_id() return report.new("").run end

---@param spec djlua.LaunchSpec
---@return table<string, djlua.SqlValue>
function queue.row_of(spec)
  return {
    kind = spec.kind,
    job_id = spec.job,
    params = json.encode(spec.params or {}),
    flags = json.encode(spec.flags or {}),
    task = spec.task and json.encode(spec.task),
    origin = spec.trigger or "manual",
    started_by = spec.by,
    by_admin = spec.by_admin or false,
    schedule_id = spec.schedule,
    backfill_id = spec.backfill,
    slot = spec.slot,
    day = spec.day,
    state = "queued",
    -- An id tells when its run began, so a slot, which may wait for days, gets one as it starts.
    run = not spec.slot and queue.new_run_id() or nil,
    queued_at = store.now(),
  }
end

---@param db djlua.Sqlite
---@param spec djlua.LaunchSpec
---@return integer id
function queue.add(db, spec)
  db:insert("launches", queue.row_of(spec))
  return db:last_id()
end

---@param db djlua.Sqlite
---@param job integer
---@return boolean
function queue.has_job(db, job)
  return db:first("SELECT 1 FROM launches WHERE job_id = ? AND state = 'running'", job) ~= nil
    or db:first("SELECT 1 FROM launches WHERE job_id = ? AND state = 'queued' LIMIT 1", job) ~= nil
end

---@param db djlua.Sqlite
---@return integer # Streams, which never end, are not counted.
function queue.running_count(db)
  return db:first("SELECT count(*) AS count FROM launches WHERE state = 'running' AND kind <> 'stream'").count
end

---@param db djlua.Sqlite
---@return table[] # The oldest of each job that has none running. Backfills come last.
function queue.next_in_line(db)
  return db:all [[
    SELECT launches.*, jobs.name AS job FROM launches JOIN jobs ON jobs.id = job_id
    WHERE launches.id IN (SELECT min(id) FROM launches WHERE state = 'queued' GROUP BY job_id)
      AND job_id NOT IN (SELECT job_id FROM launches WHERE state = 'running')
    ORDER BY backfill_id IS NOT NULL, launches.id]]
end

---@param id integer
---@param start { version: integer?, params: table<string, string>?, pid: integer, max_runs: integer }
---@return string? run Its id, unless the launch may not start now.
function queue.claim(id, start)
  return store.transaction(function(db)
    local launch = db:first("SELECT kind, job_id FROM launches WHERE id = ? AND state = 'queued'", id)
    if not launch or launch.kind ~= "stream" and queue.running_count(db) >= start.max_runs then return nil end
    if db:first("SELECT 1 FROM launches WHERE job_id = ? AND state = 'running'", launch.job_id) then return nil end
    local sql = [[
      UPDATE launches SET state = 'running', started_at = ?, version = ?, pid = ?, run = coalesce(run, ?),
        params = coalesce(?, params)
      WHERE id = ? RETURNING run]]
    local params = start.params and json.encode(start.params)
    return db:first(sql, store.now(), start.version, start.pid, queue.new_run_id(), params, id).run
  end)
end

---A run that proves to have no end is kept as a stream, or it would hold one of the few places for ever.
---@param id integer
function queue.make_stream(id)
  store.transaction(function(db)
    if not db:first("UPDATE launches SET kind = 'stream' WHERE id = ? AND kind = 'run' RETURNING id", id) then
      return
    end
    local sql = [[
      REPLACE INTO streams (job_id, is_wanted, params, by_admin, changed_by, changed_at, launch_id, failures)
      SELECT job_id, cancelled_by IS NULL, params, by_admin, started_by, started_at, id, 0 FROM launches
      WHERE id = ? AND job_id NOT IN (SELECT job_id FROM streams WHERE is_wanted)]]
    db:all(sql, id)
  end)
end

---@param db djlua.Sqlite
---@param backfill integer
local function halt_backfill(db, backfill)
  local sql = [[
    UPDATE launches SET state = 'cancelled', reason = 'backfill_stopped', ended_at = ?2
    WHERE backfill_id = ?1 AND state = 'queued' AND (SELECT on_failure FROM backfills WHERE id = ?1) = 'stop']]
  db:all(sql, backfill, store.now())
end

---Does nothing unless the launch is in the state `from`.
---@param id integer
---@param from "queued"|"running"
---@param ending djlua.LaunchEnding
function queue.finish(id, from, ending)
  store.transaction(function(db)
    local ended = db:first(
      [[UPDATE launches SET state = ?, reason = ?, error = ?, run = coalesce(?, run), progress = ?, result = ?,
          needs_alert = ?, ended_at = ?, pid = NULL
        WHERE id = ? AND state = ? RETURNING backfill_id]],
      ending.state,
      ending.reason,
      ending.error,
      ending.run,
      ending.progress,
      ending.result,
      ending.needs_alert or false,
      store.now(),
      id,
      from
    )
    local has_failed = ending.state ~= "ok" and ending.state ~= "cancelled"
    if ended and ended.backfill_id and has_failed then halt_backfill(db, ended.backfill_id) end
  end)
end

---Those that are queued end here. The keeper of one that runs sees the request, and stops its own child, so no signal
---is ever sent to a process id that was stored.
---@param db djlua.Sqlite In a transaction.
---@param column "id"|"backfill_id"|"job_id"
---@param value integer
---@param request { by: string, force: boolean? }
function queue.cancel(db, column, value, request)
  local sql = [[
    UPDATE launches SET cancelled_by = coalesce(cancelled_by, ?1), is_forced = is_forced OR ?2,
      ended_at = iif(state = 'queued', ?3, NULL), state = iif(state = 'queued', 'cancelled', state)
    WHERE %s = ?4 AND %s]]
  db:all(sql:format(column, queue.ACTIVE), request.by, request.force or false, store.now(), value)
end

return queue
