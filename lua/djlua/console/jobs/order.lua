-- What a child needs to load a job: its document, and all that the document's references stand for.
local channels = require "djlua.console.channels"
local datasources = require "djlua.console.datasources"
local dictionaries = require "djlua.console.dictionaries"
local document = require "djlua.console.jobs.document"
local fault = require "djlua.fault"
local json = require "djlua.json"
local refuse = require "djlua.console.refuse"
local sites = require "djlua.console.jobs.sites"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local order = {}

---@class djlua.Reached What a reference stands for, or why it stands for nothing.
---@field endpoint string? As JSON.
---@field problem string?
---@field path string? Of the option that is at fault.

---@class djlua.JobOrder Plain data. It holds secrets, and so is never stored or logged.
---@field id integer
---@field name string
---@field version integer? Unless the document is unsaved.
---@field document string Without its layout.
---@field vouched djlua.Vouched
---@field reached table<string, djlua.Reached> By path.
---@field alerts table[]? The registered channels that hear of it.
---@field unheard string[]? For an export: their names, in their place.
---@field params table<string, string>
---@field by_admin boolean? An admin gave the parameters.
---@field steps string[]? The names of its steps.
---@field left_out table<string, true>? The paths of parts that are skipped, so that the rest can be checked.

---@param path string
---@param resolve fun(): table?
---@return djlua.Reached
local function attempt(path, resolve)
  local ok, result = pcall(resolve)
  if ok then return { endpoint = result and json.encode(result) } end
  if not fault.is(result) then error(result, 0) end
  ---@cast result djlua.Fault
  local field = ((result.refusal or {}).details or {}).field
  return { problem = result.message, path = type(field) == "string" and document.below(path, field) or path }
end

---@param reference table
---@param purpose "read"|"write"
---@param is_export boolean?
---@return table
local function resolve(reference, purpose, is_export)
  if reference.datasource ~= nil then
    return (is_export and datasources.exported or datasources.resolve)(store.db(), reference, purpose)
  end
  if purpose ~= "read" then refuse.invalid("dictionary", "A job cannot write to a dictionary.") end
  if type(reference.dictionary) ~= "string" or #tables.names(reference) > 1 then
    refuse.invalid("dictionary", "A dictionary is given by its name alone.")
  end
  return dictionaries.resolve(store.db(), reference.dictionary)
end

---It needs no declarations: whatever looks like a reference is resolved, and the child takes only those that stand
---where an endpoint does.
---@param job { id: integer, name: string }
---@param vetted djlua.Vetted|djlua.JobVersion
---@param options { params: table<string, string>?, by_admin: boolean?, is_export: boolean? }
---@return djlua.JobOrder
function order.of(job, vetted, options)
  local tree, reached, names, steps = tables.merge(vetted.tree), {}, {}, nil
  tree.layout = nil
  document.walk(tree, function(part, path, key)
    if path == "" or not sites.reference_kind(part) then return false end
    reached[path] = attempt(path, function() return resolve(part, sites.purpose(key), options.is_export) end)
    return false
  end)
  for i, name in ipairs(document.items(tree.alerts)) do
    local path = document.below("/alerts", i)
    local checked = type(name) == "string" and attempt(path, function() channels.check(store.db(), name) end)
    if checked and checked.problem then
      reached[path] = { problem = checked.problem }
    elseif checked then
      table.insert(names, name)
    end
  end
  for _, step in ipairs(document.items(tree.steps)) do
    steps = tables.joined(steps or {}, { document.is_object(step) and tostring(step.name) or "" })
  end
  local alerts = not options.is_export and channels.resolve(store.db(), names) or {}
  local unheard = {}
  for i, row in ipairs(options.is_export and channels.hearing(store.db(), names) or {}) do
    unheard[i] = row.name
  end
  return {
    id = job.id,
    name = job.name,
    version = vetted.version,
    document = json.encode(tree),
    vouched = vetted.vouched,
    reached = reached,
    alerts = alerts[1] and alerts or nil,
    unheard = unheard[1] and unheard or nil,
    params = tables.merge(options.params or {}),
    by_admin = options.by_admin,
    steps = steps,
  }
end

return order
