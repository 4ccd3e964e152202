-- The process that does a launch's work. It is told all that it needs, and reads nothing of the console's database.
--
-- A launch runs its job once, unless it has a task: a module with `prepare(input, launch)`, which the supervisor calls
-- as the launch starts, and `perform(prepared, runner)`, which is called here and gives the launch's result.
local C = require "djlua.c"
local Progress = require "djlua.console.launches.progress"
local discretion = require "djlua.history.discretion"
local fault = require "djlua.fault"
local folder = require "djlua.console.launches.folder"
local hook = require "djlua.alerts.hook"
local job = require "djlua.job"
local queue = require "djlua.console.launches.queue"
local reporting = require "djlua.cli.reporting"
local tables = require "djlua.tables"

---@class djlua.Assignment Plain data.
---@field id integer
---@field run string?
---@field threads integer
---@field memory number
---@field flags table
---@field order table? As `jobs.runnable` gives it,
---@field task { module: string, prepared: any }? or else this.

---@class djlua.LaunchVerdict Of the first run that did not go through, or else of the first.
---@field state "ok"|"blocked"|"failed"
---@field reason string?
---@field error string?
---@field run string
---@field is_last boolean?

---@param outcome djlua.Report
---@return string?
local function reason_of(outcome)
  if C.process_signal() ~= nil then return "interrupted" end
  return outcome.error and outcome.error.status == fault.MISUSED and "job_wrong" or nil
end

---@param order table
---@param call djlua.Call
---@param optional string[]
---@return djlua.Job
local function load_job(order, call, optional)
  local loaded = require("djlua.console.jobs.loading").job(order)
  for _, name in ipairs(optional) do
    loaded.source.params:get(name, true)
  end
  return call.command == "replay" and job.pick(loaded, call.step) or loaded
end

---@param assignment djlua.Assignment
---@param send fun(note: table)
---@return any result
return function(assignment, send)
  -- Should the keeper be killed, the launch is alive until this process is gone too.
  folder.be_present(assignment.id)
  local progress = Progress.new(function(so_far) send { progress = so_far } end)
  local runner, verdict = {}, nil

  ---@return boolean
  function runner.is_stopping() return C.process_signal() ~= nil end

  ---Runs a job as the command line does, with its history and its alerts.
  ---@param order table
  ---@param flags table?
  ---@param perform (fun(job: djlua.Job, call: djlua.Call): djlua.Report)?
  ---@return djlua.Report
  function runner.run(order, flags, perform)
    local call =
      tables.merge({ command = "run", threads = assignment.threads, memory = assignment.memory }, flags or {})
    local optional, loaded = call.optional or {}, nil
    call.words, call.given, call.params, call.optional = {}, {}, order.params, nil
    call.run_id = verdict and queue.new_run_id() or assignment.run
    local outcome ---@type djlua.Report
    function call.on_outcome(ended) outcome = ended end
    local _, send_alerts = reporting.run(call, order.name, function()
      loaded = load_job(order, call, optional)
      progress:follow(call, call.command ~= "replay" and (loaded.steps or call.step) ~= nil)
      -- Steps that are resumed go on under the id that they had.
      hook.listen(call, "on_steps", function(report)
        if not verdict and report.run ~= assignment.run then send { run = report.run } end
        assignment.run = report.run
      end)
      return loaded
    end, perform or call.command == "replay" and require("djlua.replay").job or nil)
    progress:conclude(outcome)
    if outcome.error then require("djlua.show.terminal").say("djlua: " .. tostring(outcome.error)) end
    if not verdict or verdict.state == "ok" then
      verdict = {
        state = outcome.status,
        reason = reason_of(outcome),
        error = discretion.problem(outcome.error, call, outcome.status ~= "blocked" and loaded or nil),
        run = verdict and verdict.run or outcome.run,
        is_last = not assignment.task,
      }
    end
    send { verdict = verdict }
    send_alerts()
    return outcome
  end

  if assignment.task then return require(assignment.task.module).perform(assignment.task.prepared, runner) end
  runner.run(assignment.order, assignment.flags)
end
