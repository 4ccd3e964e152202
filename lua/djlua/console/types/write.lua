-- A reply as JSON, cut to its type: a key that the type does not name is never sent, whatever a handler returns.
local json = require "djlua.json"
local tables = require "djlua.tables"

local ORDERED = getmetatable(json.object {})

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

---@param shape djlua.ApiType
---@param value any
---@return any # For json.encode. What does not fit the type is left as it is.
local function fit(shape, value)
  local kind, given = shape.kind, type(value)
  if given == "nil" then return shape.is_nullable and not shape.is_optional and json.null or nil end
  if given == "number" and kind == "boolean" then return value ~= 0 end
  if given == "number" and kind == "time" then return iso(value) end
  if given ~= "table" or rawequal(value, json.null) then return value end
  local fitted = {}
  if kind == "array" then
    for i = 1, table.maxn(value) do
      fitted[i] = fit(shape.item, value[i])
    end
    return json.array(fitted)
  end
  if kind ~= "object" and kind ~= "map" then return value end
  value = by_key(value)
  for i, key in ipairs(shape.keys or tables.names(value)) do
    fitted[2 * i - 1], fitted[2 * i] = key, fit(shape.item or shape.fields[key], value[key])
  end
  return json.object(fitted)
end

---@param shape djlua.ApiType
---@param value any
---@return string
return function(shape, value) return json.encode(fit(shape, value)) end
