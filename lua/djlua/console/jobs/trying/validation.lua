-- An errand: what is wrong with a job, part by part, and the fields that reach each of its rules and checks.
local Feed = require "djlua.console.jobs.trying.feed"
local Fields = require "djlua.plan.fields"
local Plan = require "djlua.plan"
local Scope = require "djlua.scope"
local Steps = require "djlua.steps"
local document = require "djlua.console.jobs.document"
local fault = require "djlua.fault"
local fence = require "djlua.console.jobs.fence"
local job = require "djlua.job"
local json = require "djlua.json"
local lint = require "djlua.lint"
local literal = require "djlua.show.literal"
local loading = require "djlua.console.jobs.loading"
local lua_nodes = require "djlua.console.jobs.lua_nodes"
local outcome = require "djlua.console.jobs.trying.outcome"
local routes = require "djlua.job.routes"
local script = require "djlua.job.script"
local stand_ins = require "djlua.console.jobs.trying.stand_ins"
local tables = require "djlua.tables"
local tolerance = require "djlua.console.jobs.trying.tolerance"

---@class djlua.Problem
---@field level djlua.FindingLevel
---@field code string
---@field message string
---@field path string

---@class djlua.Validation
---@field valid boolean
---@field problems djlua.Problem[]
---@field nodes { path: string, fields: table[], other_fields: table[]? }[]

---@class djlua.Validator
---@field input djlua.TrialInput
---@field tree table
---@field guessed table<string, string> Values for the parameters that have none.
---@field problems djlua.Problem[]
---@field nodes table<string, table> By path.
---@field certain table<any, true> Faults that came before any parameter was put in.
---@field lacks_sound_rule boolean? One was left out only for a guess, so the fields after it are not the job's.
local Validator = {}
Validator.__index = Validator

local GUESS = "1"
local ROWS = 50 -- that an earlier step is tried on, for the fields of a later one

---@param path string
---@return boolean # Whether the part names a parameter whose value is only a guess.
function Validator:rests_on_guess(path)
  local part, text = tolerance.part_at(path), ""
  document.walk(self.tree, function(value, at)
    if at == part then text = json.encode(value) end
  end)
  for name in pairs(self.guessed) do
    if text:find("${" .. name .. "}", 1, true) then return true end
  end
  return false
end

---@param level djlua.FindingLevel
---@param code string
---@param text string It starts with where.
function Validator:note(level, code, text)
  local path, message = document.locate(text)
  for _, problem in ipairs(self.problems) do
    if problem.path == (path or "") and problem.message == message then return end
  end
  table.insert(self.problems, { level = level, code = code, message = message, path = path or "" })
end

---@return boolean
function Validator:has_errors()
  for _, problem in ipairs(self.problems) do
    if problem.level == "error" then return true end
  end
  return false
end

---@return djlua.Found
function Validator:finder()
  return function(level, message) self:note(level, "lint", message) end
end

---A server that is down, a file that is yet to come or a parameter that a run will give is no mistake in the job.
---@param problem djlua.Fault
---@return boolean
function Validator:is_mistake(problem)
  local path = document.locate(tostring(problem))
  return self.certain[problem] or problem.status == fault.MISUSED and not self:rests_on_guess(path or "")
end

---@param problem djlua.Fault
---@param is_mistake boolean
function Validator:note_fault(problem, is_mistake)
  local code = problem.message:find "^Only an admin may" and "admin_only" or "wrong"
  self:note(is_mistake and "error" or "warning", is_mistake and code or "unchecked", tostring(problem))
end

---@param work djlua.Job
---@param key string
---@return string
local function path_of_key(work, key)
  local anchor = document.locate((script.locate(work.source, "name") or "") .. ":") or ""
  return (anchor:match "^/steps/%d+" or "") .. "/" .. key
end

---@param work djlua.Job
---@return boolean
local function lacks_target(work) return work.to == nil and not work.checks[1] and not routes.with_targets(work)[1] end

---@param work djlua.Job
function Validator:check_ends(work)
  local function lacks(key, code, message)
    local path = path_of_key(work, key)
    local left_out = self.input.order.left_out or {}
    -- A check or a route that was left out may have been all the target that it needs.
    if key == "to" and next(left_out) and not self:has_errors() then return end
    if not left_out[path] then self:note("error", code, document.as_where(path) .. ": " .. message) end
  end
  if work.from == nil then lacks("from", "no_source", "There is no source yet.") end
  if lacks_target(work) then lacks("to", "no_target", "There is no target yet.") end
end

---@param plan djlua.Plan
---@param is_whole boolean Else a rule has failed, and those after it were not planned.
function Validator:note_fields(plan, is_whole)
  local function put(path, fields)
    if path and fields then self.nodes[path] = { path = path, fields = outcome.fields_of(fields) } end
  end
  local last = (is_whole or plan.check) and plan.fields or nil
  for index, item in ipairs(tables.joined(plan.job.rules, plan.job.checks)) do
    put(outcome.path_of(item), plan.given[index] or last)
  end
  for _, join in ipairs(plan.joins) do
    local node = self.nodes[document.locate(join.where) or ""]
    if node then node.other_fields = outcome.fields_of(join.fields) end
  end
  put(path_of_key(plan.job, "to"), last)
end

---@param scope djlua.Scope
---@param feed djlua.Feed
---@param work djlua.Job
function Validator:check_rules(scope, feed, work)
  if work.from == nil and not self.input.sample then return end
  local begun
  local ok, result = xpcall(function()
    local input, from = feed:input_of(work), path_of_key(work, "from")
    self.nodes[from] = { path = from, fields = outcome.fields_of(input.input) }
    local observed = tables.merge(feed:observed(work), { is_linted = true })
    function observed.observer.on_work_coming(_, plan) begun = plan end
    script.enter(work.source)
    local fields = Fields.new(scope, input.input.schema, input.report.from)
    return Plan.new(scope, observed, fields, 1, false, nil, { with_checks = true })
  end, fault.of)
  if ok or begun then self:note_fields(ok and result or begun, ok) end
  if ok then return lint.check_plan(result, self:finder()) end
  ---@cast result any
  local is_mistake = self:is_mistake(result) and not self.lacks_sound_rule
  if is_mistake or result.is_abandoned then error(result) end
  self:note_fault(result, false)
end

---Calls `work`, in which no endpoint is opened whose place is a guess. A date is no mere guess.
---@param params djlua.Params
---@param work fun()
function Validator:without_guessed_places(params, work)
  local gate = params.gate
  function params.gate(spec, where)
    for name, value in pairs(self.guessed) do
      if value == GUESS and literal.of(spec):find("${" .. name .. "}", 1, true) then
        error(fault.new(fault.FAILED, where, ("not checked, since the parameter %s has no value"):format(name)))
      end
    end
    if gate then gate(spec, where) end
  end
  work()
  params.gate = gate
end

---@param whole djlua.Job
---@param works djlua.Job[]
function Validator:check_outline(whole, works)
  for _, work in ipairs(works) do
    if work.from == nil or whole.steps and lacks_target(work) then return end
  end
  lint.check_outline(whole, {} --[[@as any]], self:finder())
  if whole.steps then
    Steps.chosen(whole, {} --[[@as any]])
  end
end

---@param scope djlua.Scope
---@return djlua.Job[] # Its steps, or itself.
function Validator:check_all(scope)
  if not self.tree.script then
    local ok, problem = xpcall(fence.raise, fault.of, self.input.order)
    self.certain[problem] = true
    if not ok then error(problem) end
  end
  local whole = loading.job(self.input.order, tables.merge(self.guessed, self.input.order.params))
  local feed, works = Feed.new(scope, whole, self.input), { not whole.steps and whole or nil }
  for i, step in ipairs(whole.steps or {}) do
    works[i] = job.pick(whole, step.name)
  end
  if self.tree.script then lint.check_globals(whole.source, self:finder()) end
  self:without_guessed_places(whole.source.params, function()
    for _, work in ipairs(works) do
      self:check_rules(scope, feed, work)
    end
  end)
  self:check_outline(whole, works)
  return works
end

function Validator:check_lua()
  document.walk(self.tree, function(part, path)
    local text = part.name == "lua" and type(part.code) == "string" and lua_nodes.chunk(part.code)
    if text and load(text, "=lua", "t") then
      local source = { path = document.as_where(path .. "/code"), text = text } --[[@as any]]
      lint.check_globals(source, self:finder())
    end
  end)
end

---A rule that was left out gets what reaches the next one, since it changed nothing.
function Validator:fill_gaps()
  for _, path in ipairs(tables.names(self.input.order.left_out)) do
    local list, index = path:match "^(.*)/(%d+)$"
    local later = tonumber(index)
    while later and self.input.order.left_out[list .. "/" .. later] do
      later = later + 1
    end
    local step = path:match "^/steps/%d+" or ""
    local is_nested = later and #list > #step + #"/checks"
    local outer = is_nested and tolerance.part_at(list)
    local donor = later and (self.nodes[list .. "/" .. later] or self.nodes[outer or step .. "/to"])
    self.nodes[path] = donor and { path = path, fields = donor.fields } or self.nodes[path]
  end
end

---@param input djlua.TrialInput
---@return djlua.Validation
return function(input)
  local self = { input = tables.merge(input, { rows = ROWS }), problems = {}, nodes = {}, certain = {} }
  self.tree, self.guessed = document.parse(input.order.document), stand_ins.parameters(input, GUESS)
  setmetatable(self, Validator)
  local ok, result = pcall(tolerance.persist, input.order, function()
    return Scope.within(function(scope) return self:check_all(scope) end)
  end, function(part, problem)
    local is_mistake = self:is_mistake(problem)
    self:note_fault(problem, is_mistake)
    self.lacks_sound_rule = self.lacks_sound_rule or not is_mistake and part:find "/rules/" ~= nil
    return true
  end)
  if not ok and (result.refusal or result.is_abandoned) then error(result) end
  if not ok then self:note("error", "wrong", tostring(result)) end
  for _, work in ipairs(ok and result or {}) do
    self:check_ends(work)
  end
  self:check_lua()
  self:fill_gaps()
  local nodes = {}
  for i, path in ipairs(tables.names(self.nodes)) do
    nodes[i] = self.nodes[path]
  end
  return { valid = not self:has_errors(), problems = self.problems, nodes = nodes }
end
