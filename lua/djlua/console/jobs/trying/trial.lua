-- An errand: tries one step of a job on some rows, writes nothing, and tells what became of each.
local Feed = require "djlua.console.jobs.trying.feed"
local Scope = require "djlua.scope"
local Trial = require "djlua.trial"
local blame = require "djlua.console.jobs.trying.blame"
local comparison = require "djlua.trial.comparison"
local contrast = require "djlua.console.jobs.trying.contrast"
local document = require "djlua.console.jobs.document"
local fault = require "djlua.fault"
local job = require "djlua.job"
local loading = require "djlua.console.jobs.loading"
local outcome = require "djlua.console.jobs.trying.outcome"
local script = require "djlua.job.script"
local stand_ins = require "djlua.console.jobs.trying.stand_ins"
local tables = require "djlua.tables"
local tolerance = require "djlua.console.jobs.trying.tolerance"
local unread = require "djlua.console.jobs.trying.unread"

local NO_DIFFERENCE = {
  newly_passed = 0,
  newly_failed = 0,
  newly_dropped = 0,
  changed = 0,
  fields_added = {},
  fields_removed = {},
  rows = {},
}
local LONGEST_RULE_TIMEOUT = 10

---A target that is wrong, or yet to be chosen, does not keep rules from being tried; nor does a source, given a sample.
---@param order djlua.JobOrder
---@param input djlua.TrialInput
---@return djlua.Job
local function load(order, input)
  local params = tables.merge(stand_ins.parameters(input), order.params)
  return tolerance.persist(
    order,
    function() return loading.job(order, params) end,
    function(part) return not part:find "/%d+$" and (input.sample ~= nil or tolerance.spares_source(part)) end
  )
end

---@param scope djlua.Scope
---@param rows djlua.Trial
---@param work djlua.Job
---@param settings djlua.Settings
---@return djlua.Trial
local function try(scope, rows, work, settings)
  script.enter(work.source)
  settings.rule_timeout = math.min(work.rule_timeout or math.huge, LONGEST_RULE_TIMEOUT)
  return scope:hold(rows:retry(work, settings), Trial.close)
end

---The published version gets the same rows. If it cannot take them, that is no fault of the edit.
---@param scope djlua.Scope
---@param input djlua.TrialInput
---@param rows djlua.Trial
---@param trial djlua.Trial
---@return table
local function against_published(scope, input, rows, trial)
  local ok, result = xpcall(function()
    local whole = load(input.published, input)
    local work = job.pick(whole, whole.steps and (trial.job.step or whole.steps[1].name))
    return contrast(try(scope, rows, Feed.new(scope, whole, input):observed(work), Feed.plain_settings()), trial)
  end, fault.of)
  if not ok and result.is_abandoned then error(result) end
  local problem = not ok and select(2, document.locate(tostring(result))) or nil
  return tables.merge(ok and result or NO_DIFFERENCE, { version = input.published.version, error = problem })
end

---@param input djlua.TrialInput
---@return table
return function(input)
  local whole = load(input.order, input)
  local step = whole.steps and (input.step or input.sample and input.sample.step or whole.steps[1].name)
  return Scope.within(function(scope)
    local feed, work = Feed.new(scope, whole, input), job.pick(whole, step)
    local rows = feed:input_of(work)
    local settings = { threads = 1, with_checks = true, is_partial = rows.is_partial }
    local trial, most = try(scope, rows, feed:observed(work), settings), 2 * input.rows
    local fields = comparison.of_fields(rows, trial).fields
    local result = outcome.of(rows, trial, fields, blame(rows, trial, most), most)
    result.params = tables.merge(stand_ins.parameters(input), input.order.params)
    result.comparison = input.published and against_published(scope, input, rows, trial)
    local kept = feed:sample_of(work)
    if kept and kept.unread[1] then unread.restore(result, kept.unread, input.rows) end
    return result
  end)
end
