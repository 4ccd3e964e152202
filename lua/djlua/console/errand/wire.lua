-- Plain data as the console's processes send it to one another. What marks a value for JSON survives the trip.
local buffer = require "string.buffer"
local decimal = require "djlua.std.decimal"
local json = require "djlua.json"

local wire = {}

-- Stands for a value that is no table, or is known by its identity.
local StandIn = {}
local MARKS = { StandIn, getmetatable(json.array {}), getmetatable(json.object {}) }
local codec = buffer.new(0, { dict = {}, metatable = MARKS })

---@param value any
---@return any
local function with_stand_ins(value)
  if rawequal(value, json.null) then return setmetatable({}, StandIn) end
  if json.is_view(value) then return setmetatable({ view = tostring(value) }, StandIn) end
  if decimal.is(value) then return setmetatable({ decimal = tostring(value) }, StandIn) end
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in next, value do
    copy[key] = with_stand_ins(item)
  end
  return setmetatable(copy, getmetatable(value))
end

---@param value any
---@return any
local function restored(value)
  if type(value) ~= "table" then return value end
  if getmetatable(value) == StandIn then
    return value.view and json.view(value.view) or value.decimal and decimal.parse(value.decimal) or json.null
  end
  for key, item in next, value do
    value[key] = restored(item)
  end
  return value
end

---@param value any
---@return string
function wire.pack(value) return codec:reset():encode(with_stand_ins(value)):get() end

---@param text string
---@return any
function wire.unpack(text) return restored(codec:reset():put(text):decode()) end

return wire
