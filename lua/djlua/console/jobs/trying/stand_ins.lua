-- Local files that stand in for a job's endpoints in a trial, and values that stand in for its parameters.
local ffi = require "ffi"
local C = require "djlua.c"
local Endpoint = require "djlua.plan.endpoint"
local tables = require "djlua.tables"

local stand_ins = {}

local OF_ANY_FORMAT = {
  read_options = "encoding max_record max_columns max_depth max_inflation",
  write_options = "encoding bom compression",
}

---@param endpoint djlua.Endpoint
---@return boolean # Whether its rows are bytes of some format, in one file or in several alike.
function stand_ins.is_file(endpoint)
  return endpoint.scheme ~= "lua" and endpoint.connector.has_formats and not endpoint:is_partitioned()
end

---@param endpoint djlua.Endpoint
---@return string? # Unless its content decides.
local function format_of(endpoint)
  local names = tables.names(endpoint:possible_formats())
  return #names == 1 and names[1] or nil
end

---@param file djlua.Endpoint Gains those options of the other that say how its bytes are read or written.
---@param other djlua.Endpoint
---@param direction "read_options"|"write_options"
local function adopt_options(file, other, direction)
  local words = OF_ANY_FORMAT[direction]
  for _, format in pairs(file:possible_formats()) do
    words = words .. " " .. (format[direction] ~= nil and ffi.string(format[direction]) or "")
  end
  for name in words:gmatch "%S+" do
    file.options[name] = other.options[name]
  end
end

---@param endpoint djlua.Endpoint
---@return string
local function extension_of(endpoint)
  return endpoint.place:lower():gsub("%.gz$", ""):gsub("%.zst$", ""):match "%.%w+$" or ""
end

---A file that is read as the source would be, unless its name says that it is of another format.
---@param path string
---@param label string
---@param source djlua.Endpoint?
---@return djlua.Endpoint
function stand_ins.for_source(path, label, source)
  local file = Endpoint.of_file(path)
  file.label = label
  if not source or source.scheme == "lua" or not (source.connector.has_formats or source.scheme == "kafka") then
    return file
  end
  local own, stated = format_of(file), source.options.format
  local is_alike = not own or extension_of(file) == extension_of(source) or own == "lines" or source.options.pattern
  if is_alike and source.connector.has_formats then file.options.format = stated end
  if is_alike or own == (stated or source.connector.has_formats and format_of(source) or own) then
    adopt_options(file, source, "read_options")
  end
  return file
end

---A file that keeps these fields: JSON Lines where that can, since Parquet needs a library.
---@param stem string
---@param schema any
---@return djlua.Endpoint
function stand_ins.for_fields(stem, schema)
  for i = 0, schema.count - 1 do
    local kind = schema.fields[i].type.kind
    if kind ~= C.TYPE_TEXT and kind ~= C.TYPE_JSON then return Endpoint.of_file(stem .. ".parquet") end
  end
  return Endpoint.of_file(stem .. ".jsonl")
end

---@param stem string
---@param schema any
---@param target djlua.Endpoint
---@return djlua.Endpoint
function stand_ins.for_target(stem, schema, target)
  if not stand_ins.is_file(target) then return stand_ins.for_fields(stem, schema) end
  local file = Endpoint.of_file(stem .. extension_of(target))
  file.options.format = target.options.format
  adopt_options(file, target, "write_options")
  return file
end

---@param schema any
---@return table<string, string> # By field: the zones of the timestamps.
function stand_ins.zones_of(schema)
  local zones = {}
  for i = 0, schema.count - 1 do
    local field = schema.fields[i]
    if field.type.kind == C.TYPE_TIMESTAMP and field.type.zone ~= nil then
      zones[ffi.string(field.name)] = ffi.string(C.zone_name(field.type.zone))
    end
  end
  return zones
end

---A parameter that is named as a date is yesterday, as a schedule would have it. Any other gets `otherwise`.
---@param input djlua.TrialInput
---@param otherwise string?
---@return table<string, string> # For those that have no value, not even a default in Lua.
function stand_ins.parameters(input, otherwise)
  local values, yesterday = {}, os.date("%Y-%m-%d", os.time() - 86400)
  for _, name in ipairs(input.unset) do
    local is_date = name:lower():find "date$" or name:lower():find "day$" or name == "dt"
    local has_default = input.order.document:find("param%s*%(%s*\\?[\"']" .. name:gsub("%p", "%%%0") .. "\\?[\"']%s*,")
    values[name] = not has_default and (is_date and yesterday or otherwise) or nil
  end
  return values
end

return stand_ins
