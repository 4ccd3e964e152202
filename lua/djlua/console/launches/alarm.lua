-- In a child: the alert for a launch that was killed or could not start, whose own process sent none.
local Params = require "djlua.job.params"
local fault = require "djlua.fault"
local hook = require "djlua.alerts.hook"
local report = require "djlua.run.report"

---@class djlua.Alarm
---@field job string
---@field run string
---@field error string
---@field params table<string, string>
---@field channels table[]? The registered ones.
---@field order table? If the job is to be loaded, for any that it spells out itself.

---@param alarm djlua.Alarm
return function(alarm)
  local source = { path = "", text = alarm.error, params = Params.new(alarm.params) }
  local job = alarm.order and require("djlua.console.jobs.loading").job(alarm.order)
    or { name = alarm.job, alerts = alarm.channels, source = source }
  local herald = hook.herald({ command = "run", params = alarm.params, words = { alarm.error } } --[[@as any]], job)
  if not herald then return end
  local outcome = report.new(alarm.job)
  outcome.run, outcome.error = alarm.run, fault.new(fault.FAILED, nil, alarm.error)
  herald:conclude(outcome)
end
