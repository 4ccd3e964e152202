-- What a past run was given, so that its job can be loaded as it was then.
local Reader = require "djlua.history.reader"
local Scope = require "djlua.scope"
local json = require "djlua.std.json"
local launches = require "djlua.console.launches"
local tables = require "djlua.tables"

local origins = {}

---@class djlua.RunOrigin
---@field run string
---@field started number?
---@field version integer? Of the job, if the console started the run.
---@field params table<string, string>? Unless the history has hidden one, or has forgotten the run.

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
  return origin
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
