-- How each job stands: its last run, its last success, and what is running. Replays are left out.
local presence = require "djlua.history.presence"

---@class djlua.Standing
---@field name string
---@field running integer
---@field last table? The latest run that has ended: its `id`, `status`, `started`, `seconds` and ledger.
---@field succeeded number? When the latest that went well ended.

local LATEST = ([[
  SELECT id, started, seconds, %s AS status FROM runs r
  WHERE job = ?2 AND command <> 'replay' AND %s %%s ORDER BY started DESC, id DESC LIMIT 1]]):format(
  presence.RUN_STATUS,
  presence.RUN_STATUS
)
local LAST = ([[
  SELECT r.*, total(read) AS read, total(added) AS added, total(written) AS written, total(dirty) AS dirty,
         total(dropped) AS dropped
  FROM (%s) r LEFT JOIN periods ON run_id = r.id GROUP BY r.id]]):format(LATEST:format "<> 'running'")
local LAST_SUCCESS = LATEST:format "= 'ok'"
local RUNNING = ([[
  SELECT job, count(*) AS count FROM runs r INDEXED BY runs_under_way
  WHERE r.status = 'running' AND command <> 'replay' AND %s = 'running' GROUP BY job]]):format(presence.RUN_STATUS)

---@param reader djlua.HistoryReader Within its `read`.
---@return djlua.Standing[] # By name.
return function(reader)
  local db, gone, running, standings = reader.db, reader.gone, {}, {}
  for _, row in ipairs(db:all(RUNNING, gone)) do
    running[row.job] = row.count
  end
  for i, name in ipairs(reader:jobs()) do
    local success = db:first(LAST_SUCCESS, gone, name)
    standings[i] = {
      name = name,
      running = running[name] or 0,
      last = db:first(LAST, gone, name),
      succeeded = success and success.started + success.seconds,
    }
  end
  return standings
end
