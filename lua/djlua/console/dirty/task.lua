-- A replay as a launch's task: see launches/worker.lua.
local jobs = require "djlua.console.jobs"

local task = {}

---On the supervisor. The order goes along so that the launch's log is kept free of its secrets.
---@param wish djlua.ReplayWish
---@return { wish: djlua.ReplayWish, order: djlua.JobOrder }
function task.prepare(wish)
  return { wish = wish, order = jobs.runnable(wish.job, {}, { version = wish.version, by_admin = true }) }
end

---@param prepared { wish: djlua.ReplayWish }
---@param runner any
---@return djlua.ReplayOutcome
function task.perform(prepared, runner) return require("djlua.console.dirty.replay").perform(prepared.wish, runner) end

return task
