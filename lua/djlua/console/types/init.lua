-- The shapes of what a route takes and gives. One declaration checks a request (read.lua), cuts a reply to size
-- (write.lua) and describes both (describe.lua).
local tables = require "djlua.tables"

local T = {}

---@class djlua.TypeOptions
---@field doc string?
---@field min number? Of a number, or of the characters or items in a value.
---@field max number?
---@field pattern string?
---@field default any? Makes it optional in a request.

---@class djlua.ApiType: djlua.TypeOptions
---@field kind "string"|"integer"|"number"|"boolean"|"time"|"date"|"enum"|"array"|"object"|"map"|"any"
---@field choices any[]?
---@field item djlua.ApiType?
---@field fields table<string, djlua.ApiType>?
---@field keys string[]? Of the fields, sorted.
---@field name string?
---@field named djlua.ApiType? What the name stands for.
---@field is_optional boolean?
---@field is_nullable boolean?

local OPTIONS = { "doc", "min", "max", "pattern", "default" }
local USUAL_PAGE, LONGEST_PAGE = 50, 500

---@param own table
---@param options djlua.TypeOptions?
---@return djlua.ApiType
local function make(own, options)
  for key in pairs(options or {}) do
    assert(tables.find(OPTIONS, key), "a type has no option " .. tostring(key))
  end
  return tables.merge(options or {}, own)
end

---@param kind string
---@return fun(options: djlua.TypeOptions?): djlua.ApiType
local function plain(kind)
  return function(options) return make({ kind = kind }, options) end
end

T.string, T.integer, T.number, T.boolean = plain "string", plain "integer", plain "number", plain "boolean"

---Seconds since 1970 in Lua, and ISO 8601 in JSON.
T.time = plain "time"

---A day, as "2024-06-15" in both.
T.date = plain "date"

---Any JSON, as djlua.std.json has it.
T.any = plain "any"

---@param choices any[]
---@param options djlua.TypeOptions?
---@return djlua.ApiType
function T.enum(choices, options) return make({ kind = "enum", choices = choices }, options) end

---@param item djlua.ApiType
---@param options djlua.TypeOptions?
---@return djlua.ApiType
function T.array(item, options) return make({ kind = "array", item = assert(item.kind and item) }, options) end

---An object with any keys.
---@param item djlua.ApiType
---@param options djlua.TypeOptions?
---@return djlua.ApiType
function T.map(item, options) return make({ kind = "map", item = assert(item.kind and item) }, options) end

---An object with these keys and no others.
---@param fields table<string, djlua.ApiType>
---@param options djlua.TypeOptions?
---@return djlua.ApiType
function T.object(fields, options)
  for key, field in pairs(fields) do
    assert(type(field) == "table" and field.kind, key .. " is no type")
  end
  return make({ kind = "object", fields = fields, keys = tables.names(fields) }, options)
end

---@param shape djlua.ApiType
---@return djlua.ApiType # Of a key that may be absent.
function T.optional(shape) return tables.merge(shape, { is_optional = true }) end

---@param shape djlua.ApiType
---@return djlua.ApiType # In a reply nil becomes null, and in a request null is json.null.
function T.nullable(shape) return tables.merge(shape, { is_nullable = true }) end

---@param name string By which the description and the app know it.
---@param shape djlua.ApiType
---@return djlua.ApiType
function T.named(name, shape) return tables.merge(shape, { name = name, named = shape }) end

---@param filters table<string, djlua.ApiType>?
---@return table<string, djlua.ApiType> # The query of a list.
function T.paging(filters)
  return tables.merge({
    limit = T.integer { min = 1, max = LONGEST_PAGE, default = USUAL_PAGE },
    offset = T.integer { min = 0, default = 0 },
  }, filters or {})
end

---@param item djlua.ApiType
---@return djlua.ApiType # The reply of a list.
function T.page(item) return T.object { items = T.array(item), total = T.integer { doc = "On all the pages." } } end

return T
