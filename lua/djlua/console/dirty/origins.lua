-- What a past run was given, so that its job can be loaded as it was then.
local Reader = require "djlua.history.reader"
local Scope = require "djlua.scope"
local jobs = require "djlua.console.jobs"
local json = require "djlua.std.json"
local launches = require "djlua.console.launches"
local privilege = require "djlua.console.jobs.privilege"
local tables = require "djlua.tables"
local versions = require "djlua.console.jobs.versions"

local origins = {}

---@class djlua.RunOrigin
---@field run string
---@field started number?
---@field version integer? Of the job, if the console started the run.
---@field params table<string, string>? Unless the history has hidden one, or has forgotten the run.
---@field vouched table<string, string>? Those that an admin gave, or someone at the command line.

---@param sql string
---@param value string
---@return any[]
local function ask_history(sql, value)
  return Scope.within(function(scope)
    local reader = Reader.open()
    return reader and scope:hold(reader, Reader.close).db:all(sql, value) or {}
  end)
end

---The launch has the parameters that were given. The history also has the defaults, such as that day's date.
---@param run string
---@param past { started: number, params: string }?
---@return djlua.RunOrigin
local function origin_of(run, past)
  local launch = launches.of_run(run)
  local origin = { run = run, started = past and past.started, version = launch and launch.version }
  local given, recorded = launch and launch.params or {}, past and json.decode(past.params) or {}
  for name, value in pairs(recorded) do
    if given[name] == nil and value:find "%*%*%*" then
      if not launch then return origin end
      recorded[name] = nil -- the job's own default
    end
  end
  origin.params = (launch or past) and tables.merge(recorded, given) or nil
  origin.vouched = not launch and recorded or launch and launch.by_admin and given or {}
  return origin
end

---A parameter that was an editor's to choose then may steer an admin's part of a later version.
---@param origin djlua.RunOrigin
---@param name string The job's.
---@param version integer
---@return boolean
function origins.may_serve(origin, name, version)
  local job, unjudged = jobs.need(name), {}
  local was_fixed = origin.version and versions.need(job, origin.version).fixed or {}
  for key, value in pairs(origin.params or {}) do
    local is_judged = assert(origin.vouched)[key] or was_fixed[key] or was_fixed[privilege.EVERY_PARAMETER]
    unjudged[key] = not is_judged and value or nil
  end
  local now = versions.need(job, version)
  return (pcall(privilege.check_parameters, unjudged, now.fixed, privilege.defaults_of(now.tree)))
end

---@param run string
---@return djlua.RunOrigin
function origins.of_run(run)
  return origin_of(run, ask_history("SELECT started, params FROM runs WHERE run = ? ORDER BY id LIMIT 1", run)[1])
end

---@param place djlua.OwnPlace
---@return djlua.RunOrigin? # The latest that wrote to it, of the runs that the console started.
function origins.of_place(place)
  local sql = "SELECT run, started, params FROM runs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC"
  for _, past in ipairs(ask_history(sql, place.runs)) do
    local origin = origin_of(past.run, past)
    if origin.version then return origin end
  end
  return nil
end

return origins
