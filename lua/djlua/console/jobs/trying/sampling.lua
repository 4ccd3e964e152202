-- An errand: writes the first rows of a step's source to a file. As any trial, it moves no stream's position.
local Feed = require "djlua.console.jobs.trying.feed"
local Scope = require "djlua.scope"
local fault = require "djlua.fault"
local job = require "djlua.job"
local loading = require "djlua.console.jobs.loading"
local stand_ins = require "djlua.console.jobs.trying.stand_ins"
local tables = require "djlua.tables"
local tolerance = require "djlua.console.jobs.trying.tolerance"
local unread = require "djlua.console.jobs.trying.unread"

---@param input djlua.TrialInput
---@return { name: string, step: string?, path: string, zones: table<string, string>, unread: djlua.UnreadRow[] }
return function(input)
  local params = tables.merge(stand_ins.parameters(input), input.order.params)
  local whole = tolerance.persist(
    input.order,
    function() return loading.job(input.order, params) end,
    tolerance.spares_source
  )
  local work = job.pick(whole, input.step or whole.steps and whole.steps[1].name)
  return Scope.within(function(scope)
    local rows = Feed.new(scope, whole, input):input_of(work)
    local others = unread.of(rows)
    if rows.report.written == 0 then
      fault.fail("%s has no rows that can be read%s", rows.report.from, others[1] and ": " .. others[1].reason or "")
    end
    local function file(schema) return stand_ins.for_fields(input.stem, schema) end
    local written = Feed.write(job.without_rules("sample", {}), rows, file)
    return tables.merge(written, { name = rows.report.from:match "[^/]*$", step = work.step, unread = others })
  end)
end
