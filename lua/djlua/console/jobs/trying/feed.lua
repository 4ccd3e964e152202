-- The rows that a step is tried on: a sample, the first of its source, or what earlier steps would have written there.
--
-- An earlier step writes to a temporary file, in the format of its own target if that is a file, so that the later one
-- meets the fields and the types that it would in a run.
local ffi = require "ffi"
local C = require "djlua.c"
local Endpoint = require "djlua.plan.endpoint"
local Pass = require "djlua.run.pass"
local Trial = require "djlua.trial"
local fault = require "djlua.fault"
local job = require "djlua.job"
local outlets = require "djlua.run.outlets"
local places = require "djlua.run.places"
local routes = require "djlua.job.routes"
local sample = require "djlua.trial.sample"
local script = require "djlua.job.script"
local stand_ins = require "djlua.console.jobs.trying.stand_ins"
local tables = require "djlua.tables"
local usage = require "djlua.steps.usage"

---@class djlua.Feed
---@field private scope djlua.Scope
---@field private whole djlua.Job
---@field private sample djlua.KeptSample?
---@field private rows integer
---@field private inputs table<string, djlua.Trial> By step.
---@field private written table<string, djlua.StandIn> By step.
---@field private is_cut boolean? Some source has more rows.
local Feed = {}
Feed.__index = Feed

---@alias djlua.StandIn { path: string, zones: table<string, string> }

local WAIT = "3s"
local HEEDS_NOTHING = {
  __index = function()
    return function() end
  end,
}

---Someone is waiting for the answer, so a server that is down is not waited for long.
---@param endpoint djlua.Endpoint
---@return djlua.Endpoint
local function impatient(endpoint)
  if endpoint.scheme ~= "file" and endpoint.scheme ~= "lua" then
    endpoint.implied = tables.merge(endpoint.implied or {}, { wait = WAIT })
  end
  return endpoint
end

---@return djlua.Settings
function Feed.plain_settings() return { threads = 1, skips_diagnosis = true } end

---@param scope djlua.Scope
---@param whole djlua.Job
---@param input djlua.TrialInput
---@return djlua.Feed
function Feed.new(scope, whole, input)
  local self = { scope = scope, whole = whole, sample = input.sample, rows = input.rows, inputs = {}, written = {} }
  return setmetatable(self, Feed)
end

---@param work djlua.Job
---@param key "from"|"to"
---@return djlua.Endpoint? # Unless it is missing or wrong, which is told where it matters.
local function endpoint_of(work, key)
  local ok, endpoint = pcall(places.find, work, {}, key)
  return ok and endpoint or nil
end

---@private
---@param work djlua.Job
---@param endpoint djlua.Endpoint That it reads.
---@return djlua.Job? # The last step before it that writes there.
function Feed:writer_of(work, endpoint)
  local steps, own, found = self.whole.steps or {}, nil, nil
  for _, step in ipairs(steps) do
    own = step.name == work.step and step or own
  end
  for _, step in ipairs(steps) do
    local other = own and own.earlier[step.name] and job.pick(self.whole, step.name)
    local target = other and endpoint_of(other, "to")
    if target and usage.feeds(target, endpoint) then found = other end
  end
  return found
end

---Has a job's clean rows written to a file.
---@param work djlua.Job
---@param input djlua.Trial
---@param target fun(schema: any): djlua.Endpoint
---@return djlua.StandIn
function Feed.write(work, input, target)
  local written
  script.enter(work.source)
  local report = Pass.perform(work, Feed.plain_settings(), function(pass)
    pass:prepare(input:replay(pass.scope), input.report.from)
    local schema = pass.plan.fields.schema
    local file = target(schema)
    local outlet = { sink = file:open_sink(pass.scope, schema) }
    pass:process_into(outlet.sink)
    outlets.finish { outlet }
    outlets.publish { outlet }
    written = { path = file.place, zones = stand_ins.zones_of(schema) }
  end)
  return written or error(report.error)
end

---@private
---@param writer djlua.Job
---@param reader djlua.Endpoint
---@return djlua.Endpoint
---@return table<string, string> zones
function Feed:output_of(writer, reader)
  if routes.with_targets(writer)[1] then
    fault.fail('the routes of step "%s" have targets of their own, so give the next step a sample', writer.step)
  end
  local target = places.need(writer, {}, "to")
  if not self.written[writer.step] then
    local stem = self.scope:hold(os.tmpname(), os.remove)
    self.written[writer.step] = Feed.write(self:observed(writer), self:input_of(writer), function(schema)
      local file = stand_ins.for_target(stem, schema, target)
      self.scope:hold(file.place, os.remove)
      return file
    end)
  end
  local written = self.written[writer.step]
  local is_as_written = stand_ins.is_file(target)
  local file = stand_ins.for_source(written.path, reader.label, is_as_written and reader or nil)
  return file, is_as_written and {} or written.zones
end

---The step, with what its joins, lookups and checks read of earlier steps standing in too.
---@param work djlua.Job
---@return djlua.Job
function Feed:observed(work)
  local replacements = {}
  for _, item in ipairs(self.whole.steps and tables.joined(work.rules, work.checks) or {}) do
    for _, option in ipairs(item.declared) do
      local spec = option[2] == "endpoint" and item.options[option[1]]
      local endpoint = spec and Endpoint.parse(spec, work.source.params, item.where)
      local writer = endpoint and self:writer_of(work, endpoint)
      if endpoint and writer then replacements[endpoint.label] = self:output_of(writer, endpoint) end
    end
  end
  local observer = setmetatable({}, HEEDS_NOTHING)
  function observer.on_endpoint(_, _, endpoint) return replacements[endpoint.label] or impatient(endpoint) end
  return tables.merge(work, { observer = observer })
end

---@param work djlua.Job
---@return djlua.KeptSample? # The one that stands for its source.
function Feed:sample_of(work)
  local kept = self.sample
  return kept and (not work.step or work.step == (kept.step or self.whole.steps[1].name)) and kept or nil
end

---@private
---@param work djlua.Job
---@return djlua.Endpoint
---@return table<string, string> zones
---@return string[]? outputs
function Feed:source_of(work)
  local kept = self:sample_of(work)
  if kept then
    return stand_ins.for_source(kept.path, kept.name, kept.is_upload and endpoint_of(work, "from") or nil), kept.zones
  end
  if work.from == nil then fault.misuse(script.locate(work.source, "from"), "there is no source yet, and no sample") end
  local from = places.need(work, {}, "from")
  local writer = self:writer_of(work, from)
  if writer then return self:output_of(writer, from) end
  local are_known, outputs = pcall(places.outputs, work, {})
  return impatient(from), {}, are_known and outputs or nil
end

---@param work djlua.Job A step, or a job that has none.
---@return djlua.Trial # With no rules.
function Feed:input_of(work)
  local key = work.step or ""
  if self.inputs[key] then return self.inputs[key] end
  local from, zones, outputs = self:source_of(work)
  local ok, input = xpcall(sample.of_endpoint, fault.of, from, Feed.plain_settings(), self.rows, outputs)
  if not ok then
    local problem = input --[[@as djlua.Fault]]
    problem.where = script.locate(work.source, "from")
    -- Only a stand-in's place is where it was given, and users know it by its label.
    if from.where == from.place then
      problem.message = problem.message:gsub(from.place:gsub("%p", "%%%0"), { [from.place] = from.label })
    end
    error(problem)
  end
  for name, zone in pairs(zones) do
    local field, found = C.schema_find(input.input.schema, name), ffi.new "const Zone *[1]"
    fault.call(nil, C.zone_find, zone, found)
    if field ~= nil and field.type.kind == C.TYPE_TIMESTAMP then field.type.zone = found[0] end
  end
  self.is_cut = self.is_cut or input.is_partial or self.sample ~= nil and not self.sample.is_upload
  input.is_partial = self.is_cut
  self.inputs[key] = self.scope:hold(input, Trial.close)
  return input
end

return Feed
