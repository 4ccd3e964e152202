-- Dirty records in a Delta table. As with a file they are read whole and written again, but the new ones replace only
-- the files of the version that was read, so what other runs add meanwhile stays.
local C = require "djlua.c"
local Scope = require "djlua.scope"
local Stores = require "djlua.run.stores"
local Table = require "djlua.lake.table"
local endpoints = require "djlua.replay.endpoints"
local fault = require "djlua.fault"
local outlets = require "djlua.run.outlets"
local tables = require "djlua.tables"

local lake_shelf = {}

---@param endpoint djlua.Endpoint
---@param look fun(lake: djlua.lake.Table): any
---@return any
local function within(endpoint, look)
  return Scope.within(
    function(scope) return look(scope:hold(Table.open(endpoint.place, endpoint:connector_options()), Table.close)) end
  )
end

---@param endpoint djlua.Endpoint
---@return integer? # Unless there is no table yet.
function lake_shelf.version(endpoint)
  return within(endpoint, function(lake) return (lake:snapshot() or {}).version end)
end

---@param endpoint djlua.Endpoint
---@param version integer
---@return boolean # Whether the table still has every file of that version.
function lake_shelf.is_unchanged(endpoint, version)
  return within(endpoint, function(lake)
    local latest = lake:existing()
    for _, file in ipairs(lake:existing(version).files) do
      if not latest:file(file.path) then return false end
    end
    return true
  end)
end

---@param replay djlua.Replay
---@param scope djlua.Scope
---@param version integer
---@param schema any
---@param content djlua.Records
function lake_shelf.write(replay, scope, version, schema, content)
  local dirty = replay.at.dirty --[[@as djlua.Endpoint]]
  local replacing = endpoints.with(dirty, { options = tables.merge(dirty.options, { mode = "replace" }) })
  local stores = Stores.new(scope, tables.merge(replay.stores.defaults, { [".replaces_version"] = version }))
  local outlet = stores:open_outlet(scope, replacing, schema, { book = replay.book, is_dirty = true, stages = true })
  fault.call(nil, C.records_write, content.handle, outlet.sink)
  fault.call(nil, outlet.sink.finish, outlet.sink)
  outlets.publish { outlet }
end

return lake_shelf
