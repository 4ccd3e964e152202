-- A job that is written as JSON. It is data: it names rules and endpoints, and nothing in it is ever run as Lua.
local Document = require "djlua.job.document"
local defaults = require "djlua.job.json.defaults"
local endpoint = require "djlua.job.json.endpoint"
local fault = require "djlua.fault"
local spelling = require "djlua.spelling"
local tables = require "djlua.tables"
local transform = require "djlua.job.json.transform"

local json_job = {}

---@class djlua.JsonJob
---@field spec table With the keys that a script gives, but for the rules and the checks.
---@field transforms djlua.Transform[]
---@field checks djlua.Transform[]
---@field lines table<string, string> Where each of those keys is.
---@field steps djlua.JsonJob[]?
---@field defaults table<string, string> Of the parameters.
---@field flags_taken table<string, boolean>? As a djlua.Script has them.

local ALIASES = { jobName = "name", reader = "from", transforms = "rules", writer = "to" }
local TASK_KEYS = { "ruleId", "ruleInputParameter", "comparison", "taskParams" } -- a job has none of them

---@param document djlua.Document
---@param object table
---@param known string[] A script's keys.
---@return table<string, string> # How it spells each of those that it has.
local function spellings_in(document, object, known)
  local spellings = {}
  for _, key in ipairs(tables.names(object)) do
    local name = ALIASES[key] or key
    if not tables.find(known, name) then
      local all = tables.names(ALIASES)
      for _, other in ipairs(known) do
        table.insert(all, other)
      end
      fault.misuse(document:where(object, key), 'no key "%s"%s', key, spelling.hint(key, all))
    end
    if spellings[name] then
      fault.misuse(document:where(object, key), "%s and %s are the same: give one", spellings[name], key)
    end
    spellings[name] = key
  end
  return spellings
end

---@param document djlua.Document
---@param object table
---@param known string[]
---@return djlua.JsonJob
local function read_work(document, object, known)
  local keys, self = spellings_in(document, object, known), { spec = {}, lines = {}, defaults = {} }
  for name, key in pairs(keys) do
    local value = object[key]
    self.spec[name], self.lines[name] =
      type(value) == "cdata" and tonumber(tostring(value)) or value, document:where(object, key)
  end
  local reader, writer = object[keys.from], object[keys.to]
  endpoint.inherit(writer, reader)
  local function inherit_for_writing(given) endpoint.inherit(endpoint.inherit(given, writer), reader) end
  inherit_for_writing(object.dirty)
  inherit_for_writing(object.results)
  for _, check in ipairs(document:is_list(object.checks) and object.checks or {}) do
    if document:is_object(check) then inherit_for_writing(check.rows) end
  end
  for _, name in ipairs { "from", "to", "dirty", "results" } do
    self.spec[name] = keys[name] and endpoint.read(document, object, keys[name])
  end
  local function read_list(name, read)
    local list, items = object[keys[name]], {}
    if list ~= nil and not document:is_list(list) then
      fault.misuse(self.lines[name], "%s must be a list", keys[name])
    end
    for i in ipairs(list or {}) do
      items[i] = read(document, list, i, reader)
    end
    return items
  end
  self.transforms, self.checks = read_list("rules", transform.read), read_list("checks", transform.read_check)
  self.spec.rules, self.spec.checks, self.spec.params, self.spec.steps = nil, nil, nil, nil
  return self
end

---Whether it is a DolphinScheduler task, and not a job.
---@param document djlua.Document
---@return boolean
function json_job.is_task(document)
  for _, key in ipairs(TASK_KEYS) do
    if document.root[key] ~= nil then return true end
  end
  return false
end

---@param source djlua.Script
---@param known string[] The keys of a job,
---@param known_of_step string[] and of a step.
---@return djlua.JsonJob
function json_job.read(source, known, known_of_step)
  local document = Document.parse(source.text, source.path)
  if json_job.is_task(document) then return require("djlua.job.json.task").read(document, source) end
  return json_job.of_document(document, known, known_of_step)
end

---@param document djlua.Document
---@param known string[]
---@param known_of_step string[]
---@return djlua.JsonJob
function json_job.of_document(document, known, known_of_step)
  local self = read_work(document, document.root, { "params", unpack(known) })
  local steps = document.root.steps
  if steps ~= nil and not document:is_list(steps) then fault.misuse(self.lines.steps, "steps must be a list") end
  self.defaults, self.steps = defaults.read(document), steps and {}
  for i, step in ipairs(steps or {}) do
    if not document:is_object(step) then fault.misuse(document:where(steps, i), "a step is an object, with a name") end
    self.steps[i] = read_work(document, step, known_of_step)
    self.steps[i].lines.name = self.steps[i].lines.name or document:where(step)
  end
  return self
end

---What a script would give to dj.job.
---@param self djlua.JsonJob
---@param params djlua.Params
---@return djlua.JobSpec
function json_job.spec(self, params)
  defaults.apply(self.defaults, params)
  local function made(list)
    local items = {}
    for i, item in ipairs(list) do
      items[i] = transform.rule(item, params)
    end
    return items
  end
  return tables.merge(
    self.spec,
    { rules = self.lines.rules and made(self.transforms), checks = self.lines.checks and made(self.checks) }
  )
end

return json_job
