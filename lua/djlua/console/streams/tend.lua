-- Gives each stream that is wanted a launch, once its last has ended.
local json = require "djlua.std.json"
local queue = require "djlua.console.launches.queue"
local store = require "djlua.console.store"

local LONGEST_BACKOFF, STEADY_SECONDS = 300, 60
-- These would end the same way each time.
local NEEDS_A_PERSON = { job_wrong = true, not_runnable = true }

-- A wait that is longer than any was set by a clock that has since gone back.
local IDLE = [[
  SELECT streams.*, state, reason, cancelled_by, ended_at - started_at AS seconds
  FROM streams LEFT JOIN launches ON launches.id = launch_id
  WHERE is_wanted AND coalesce(state, '') NOT IN ('queued', 'running')
    AND (retry_at IS NULL OR retry_at <= ?1 OR retry_at > ?1 + ?2)]]

---@param db djlua.Sqlite
---@param row table
---@param now number
local function judge(db, row, now)
  local was_stopped = not row.state or row.cancelled_by or row.reason == "interrupted"
  if not was_stopped and (row.state == "ok" or row.state == "blocked" or NEEDS_A_PERSON[row.reason]) then
    return db:all("UPDATE streams SET is_wanted = 0 WHERE job_id = ?", row.job_id)
  end
  local failures = was_stopped and 0 or (row.seconds or 0) >= STEADY_SECONDS and 1 or row.failures + 1
  local wait = failures > 0 and math.min(2 ^ (failures - 1), LONGEST_BACKOFF) or 0
  local sql = "UPDATE streams SET failures = ?, retry_at = ?, restarts = restarts + ? WHERE job_id = ?"
  db:all(sql, failures, now + wait, failures > 0, row.job_id)
end

---@param db djlua.Sqlite
---@param row table
local function relaunch(db, row)
  local id = queue.add(db, {
    kind = "stream",
    job = row.job_id,
    params = json.decode(row.params),
    trigger = "stream",
    by = row.changed_by,
    by_admin = row.by_admin == 1,
  })
  db:all("UPDATE streams SET launch_id = ?, retry_at = NULL WHERE job_id = ?", id, row.job_id)
end

---@param db djlua.Sqlite
---@param now number
return function(db, now)
  if not db:first(IDLE, now, LONGEST_BACKOFF) then return end
  store.transaction(function()
    for _, row in ipairs(db:all(IDLE, now, LONGEST_BACKOFF)) do
      if not row.retry_at then judge(db, row, now) end
    end
    for _, row in ipairs(db:all(IDLE, now, LONGEST_BACKOFF)) do
      relaunch(db, row)
    end
  end)
end
