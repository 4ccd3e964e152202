-- One control of a form: a setting of a data source or a channel, or an option that a job may set.
local Params = require "djlua.job.params"
local refuse = require "djlua.console.refuse"
local spelling = require "djlua.spelling"
local tables = require "djlua.tables"

local option = {}

---@class djlua.FormOption
---@field [1] string Its name.
---@field [2] string Its type: a key of TYPES below.
---@field en string[] Its label, and perhaps what it means.
---@field zh string[]
---@field required? boolean
---@field default? string What holds when it is left out.
---@field one_of? string[]
---@field formats? string[] The only file formats that it goes with.
---@field advanced? boolean
---@field browse? boolean It names the file, table, topic, index or hash.
---@field harmless? boolean Changing it cannot send a stored secret anywhere new.
---@field fault? fun(value: any): string? What else is wrong with a value, as in "must be ...".

local LONGEST_LINE, LONGEST_TEXT, LONGEST_LIST = 4096, 65536, 1000

---@param value any
---@return boolean
local function is_line(value)
  if type(value) ~= "string" then return false end
  return #value <= LONGEST_LINE and not value:find "[%z\r\n]"
end

---@param value any
---@return boolean
local function is_text(value) return type(value) == "string" and #value <= LONGEST_TEXT and not value:find "%z" end

---@param pattern string
---@return fun(value: any): boolean
local function spelled(pattern)
  return function(value) return (is_line(value) or type(value) == "number") and tostring(value):find(pattern) ~= nil end
end

---@param value any
---@return boolean
local function is_list(value)
  if type(value) ~= "table" then return is_line(value) end
  for _, item in ipairs(value) do
    if not is_line(item) or item == "" then return false end
  end
  return #value > 0 and #value <= LONGEST_LIST
end

local BOOLEANS = { [true] = true, [false] = false, ["true"] = true, ["false"] = false }
local UNITS = { [""] = true, ms = true, s = true, m = true, h = true, d = true }

---@type table<string, { wanted: string, accepts: fun(value: any): boolean }>
local TYPES = {
  string = {
    wanted = "one line of text",
    accepts = function(value) return is_line(value) or type(value) == "number" or type(value) == "boolean" end,
  },
  text = { wanted = "text", accepts = is_text },
  secret = { wanted = "one line of text", accepts = is_line },
  secret_text = { wanted = "text", accepts = is_text },
  strings = { wanted = "a list of texts", accepts = is_list },
  integer = { wanted = "a whole number", accepts = spelled "^%-?%d+$" },
  boolean = { wanted = "true or false", accepts = function(value) return BOOLEANS[value] ~= nil end },
  size = { wanted = "a size such as 64K, 128M or 1G", accepts = spelled "^%d[%d.]*[KMGkmg]?$" },
  duration = {
    wanted = "a time such as 500ms, 30s, 5m, 2h or 1d",
    accepts = function(value) return value == "forever" or UNITS[tostring(value):match "^%d[%d.]*(%a*)$"] or false end,
  },
}

option.TYPES = tables.names(TYPES)

---@param declared djlua.FormOption
---@return boolean
function option.is_secret(declared) return declared[2]:find "^secret" ~= nil end

---@param value any
---@return boolean
function option.has_parameter(value) return type(value) == "string" and Params.reference_in(value) ~= nil end

---@param list djlua.FormOption[]
---@param name string
---@return djlua.FormOption?
function option.find(list, name)
  for _, declared in ipairs(list) do
    if declared[1] == name then return declared end
  end
  return nil
end

---Refuses a name that is not in the list.
---@param list djlua.FormOption[]
---@param name string
---@param refusal string With a %s for the name.
---@return djlua.FormOption
function option.need(list, name, refusal)
  local names = {}
  for i, declared in ipairs(list) do
    names[i] = declared[1]
  end
  return option.find(list, name) or refuse.invalid(name, refusal:format(name) .. spelling.hint(name, names))
end

---It never quotes the value, which may be a secret.
---@param declared djlua.FormOption
---@param value any
---@return string? # What is wrong, as in "port must be a whole number".
function option.fault(declared, value)
  local kind, name = TYPES[declared[2]], declared[1]
  if not kind.accepts(value) then return ("%s must be %s"):format(name, kind.wanted) end
  for _, item in ipairs(type(value) == "table" and value or { value }) do
    if declared.one_of and not tables.find(declared.one_of, tostring(item)) then
      return ("%s must be one of %s"):format(name, table.concat(declared.one_of, ", "))
    end
    local problem = declared.fault and declared.fault(tostring(item))
    if problem then return name .. " " .. problem end
  end
  return nil
end

---@param declared djlua.FormOption
---@param value any It has no fault.
---@return any # Of the Lua type that goes with the option's.
function option.typed(declared, value)
  if declared[2] == "integer" then return tonumber(value) end
  if declared[2] == "boolean" then return BOOLEANS[value] end
  if declared[2] == "strings" then return type(value) == "table" and { unpack(value) } or { value } end
  return tostring(value)
end

---@param list djlua.FormOption[]?
---@return table[]? # As the API gives them.
function option.shown(list)
  if not list then return nil end
  local shown = {}
  for i, declared in ipairs(list) do
    shown[i] = tables.merge(declared, {
      name = declared[1],
      type = declared[2],
      label = declared.en[1],
      label_zh = declared.zh[1],
      doc = declared.en[2] or declared.en[1],
      doc_zh = declared.zh[2] or declared.zh[1],
      required = declared.required or false,
      advanced = declared.advanced or false,
      browse = declared.browse or false,
      harmless = declared.harmless or false,
    })
  end
  return shown
end

return option
