-- A reply as JSON, cut to its type: a key that the type does not name is never sent, whatever a handler returns.
local buffer = require "string.buffer"
local json = require "djlua.json"
local tables = require "djlua.tables"

local ORDERED, tobit = getmetatable(json.object {}), require("bit").tobit

---@param seconds number
---@return string
local function iso(seconds)
  local milliseconds = math.floor(seconds * 1000 + 0.5)
  local fraction = milliseconds % 1000 > 0 and (".%03d"):format(milliseconds % 1000) or ""
  return os.date("!%Y-%m-%dT%H:%M:%S", math.floor(milliseconds / 1000)) .. fraction .. "Z"
end

---@param object table Plain, or from json.object.
---@return table<string, any>
local function by_key(object)
  if getmetatable(object) ~= ORDERED then return object end
  local values = {}
  for i = 2, table.maxn(object), 2 do
    values[object[i - 1]] = object[i]
  end
  return values
end

---@type table<djlua.ApiType, string[]> For an object's type, each key as JSON has it before a value.
local openings = setmetatable({}, { __mode = "k" })

---@param keys string[]
---@return string[]
local function openings_of(keys)
  local spelled = {}
  for i, key in ipairs(keys) do
    spelled[i] = json.encode(key) .. ":"
  end
  return spelled
end

local put

---@param out string.buffer
---@param shape djlua.ApiType
---@param object table<string, any>
local function put_object(out, shape, object)
  local keys, separator = shape.keys or tables.names(object), ""
  local spelled = openings[shape] or openings_of(keys)
  if shape.keys then openings[shape] = spelled end
  out:put "{"
  for i = 1, #keys do
    local member, value = shape.item or shape.fields[keys[i]], object[keys[i]]
    if type(value) ~= "nil" or member.is_nullable and not member.is_optional then
      put(out:put(separator, spelled[i]), member, value)
      separator = ","
    end
  end
  out:put "}"
end

---@param out string.buffer
---@param shape djlua.ApiType Of an item.
---@param list any[]
local function put_array(out, shape, list)
  out:put "["
  for i = 1, table.maxn(list) do
    put(i > 1 and out:put "," or out, shape, list[i])
  end
  out:put "]"
end

---What does not fit the type is written as it is.
---@param out string.buffer
---@param shape djlua.ApiType
---@param value any
function put(out, shape, value)
  local kind, given = shape.kind, type(value)
  local is_container = given == "table" and not rawequal(value, json.null)
  if given == "number" and kind == "boolean" then
    out:put(value ~= 0 and "true" or "false")
  elseif given == "number" and kind == "time" then
    out:put('"', iso(value), '"')
  elseif given == "number" and value == tobit(value) then
    out:put(tobit(value))
  elseif is_container and kind == "array" then
    put_array(out, shape.item, value)
  elseif is_container and (kind == "object" or kind == "map") then
    put_object(out, shape, by_key(value))
  else
    out:put(json.encode(value))
  end
end

---@param shape djlua.ApiType
---@param value any
---@return string
return function(shape, value)
  local out = buffer.new()
  put(out, shape, value)
  return out:get()
end
