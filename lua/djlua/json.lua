-- JSON for Lua: read-only views of nested values, and an encoder whose output is deterministic.
local C = require "djlua.c"
local ffi = require "ffi"

local json = {}

---Encodes as null, where a table cannot hold nil.
json.null = setmetatable({}, { __tostring = function() return "null" end })

-- A view owns a padded copy of its text. Its members have names that no key is likely to have, since they hide keys.
-- The last element read is remembered, so that a loop over an array is linear.
local View = ffi.typeof "struct { uint32_t view__length, view__index, view__offset; char view__json[?]; }"
local ITEM = ffi.gc(ffi.new "JsonItem", function(item) C.arena_free(item.arena) end) --[[@as any]]
local OPEN_BRACE = ("{"):byte()
local SMALLEST_DECIMAL = 1e14

---@param bytes string|ffi.cdata*
---@param length integer
---@return any
local function view_new(bytes, length)
  local view = View(length + C.PADDING) --[[@as any]]
  view.view__length, view.view__index, view.view__offset = length, 0, 1
  ffi.copy(view.view__json, bytes, length)
  return view
end

---A valid JSON object or array, as a value that can be indexed, measured with `#` and walked with pairs or ipairs.
---@param text string
---@return any
function json.view(text) return view_new(text, #text) end

---@param value any
---@return boolean
function json.is_view(value) return type(value) == "cdata" and ffi.istype(View, value) end

---@param spelling string
---@return any # a Lua number if it is a small integer or too long for a decimal, else a decimal
local function number_of(spelling)
  local number = tonumber(spelling) --[[@as number]]
  if math.abs(number) < SMALLEST_DECIMAL and not spelling:find "[.eE]" then return number end
  return require("djlua.std.decimal").parse(spelling) or number
end

---The Lua value of a cell that was read from JSON. Null, absent and empty text are nil.
---@param cell any
---@return any
function json.value(cell)
  local kind = cell.kind
  if kind == C.CELL_TEXT and cell.length > 0 then return ffi.string(cell.bytes, cell.length) end
  if kind == C.CELL_NUMERAL then return number_of(ffi.string(cell.bytes, cell.length)) end
  if kind == C.CELL_JSON then return view_new(cell.bytes, cell.length) end
  if kind == C.CELL_BOOLEAN then return cell.integer ~= 0 end
  return nil
end

---Reads an element or member into ITEM, if the view has that many.
---@param view any
---@param index number
---@return boolean
local function seek(view, index)
  if index <= view.view__index then
    view.view__index, view.view__offset = 0, 1
  end
  while view.view__index < index do
    local offset = C.json_item_next(view.view__json, view.view__offset, ITEM)
    if offset == 0 then return false end
    view.view__index, view.view__offset = view.view__index + 1, offset
  end
  return index >= 1 and view.view__index == index
end

---@param view any
---@return boolean
local function is_object(view) return view.view__json[0] == OPEN_BRACE end

---@param view any
---@param index integer
---@return integer?, any
local function next_element(view, index)
  if not is_object(view) and seek(view, index + 1) then return index + 1, json.value(ITEM.value) end
end

local metamethods = {}

function metamethods.__index(view, key)
  local found
  if is_object(view) then
    found = type(key) == "string" and C.json_item_find(view.view__json, key, #key, ITEM)
  else
    found = type(key) == "number" and seek(view, key)
  end
  if found then return json.value(ITEM.value) end
  return nil
end

function metamethods.__newindex()
  error('a nested value cannot be changed in place: assign by its path, as in row["customer.name"] = value', 2)
end

function metamethods.__len(view)
  if is_object(view) then return 0 end
  seek(view, math.huge)
  return view.view__index
end

function metamethods.__ipairs(view) return next_element, view, 0 end

function metamethods.__pairs(view)
  if not is_object(view) then return next_element, view, 0 end
  local index = 0
  return function()
    index = index + 1
    if seek(view, index) then return ffi.string(ITEM.key.bytes, ITEM.key.length), json.value(ITEM.value) end
  end
end

function metamethods.__tostring(view) return ffi.string(view.view__json, view.view__length) end

function metamethods.__concat(left, right) return tostring(left) .. tostring(right) end

function metamethods.__eq(left, right)
  return json.is_view(left) and json.is_view(right) and tostring(left) == tostring(right)
end

ffi.metatype(View, metamethods)

local ARRAY, OBJECT = {}, {}
local DEEPEST = 1000
local QUOTED = ffi.gc(ffi.new "Buffer", C.buffer_free) --[[@as any]]

---Marks a list, so that it is `[]` when empty.
---@generic T: table
---@param list T
---@return T
function json.array(list) return setmetatable(list, ARRAY) end

---Marks `{ "key", value, "key2", value2 }` as an object with its keys in that order. A nil value is left out.
---@param members any[]
---@return table
function json.object(members) return setmetatable(members, OBJECT) end

---@param text string
---@return string
local function quote(text)
  QUOTED.length = 0
  C.json_encode_string(QUOTED, text, #text)
  return ffi.string(QUOTED.bytes, QUOTED.length)
end

---@param number number
---@return string
local function encode_number(number)
  if number ~= number then return '"NaN"' end
  if math.abs(number) == math.huge then return number > 0 and '"Infinity"' or '"-Infinity"' end
  return ((number % 1 == 0 and math.abs(number) <= 2 ^ 53) and "%d" or "%.15g"):format(number)
end

---@param value ffi.cdata*
---@return string
local function encode_cdata(value)
  local text = tostring(value)
  if json.is_view(value) or ffi.istype("Decimal", value) then return text end
  if ffi.istype("int64_t", value) or ffi.istype("uint64_t", value) then return (text:gsub("U?LL", "")) end
  if text:find "^cdata<" then error("JSON cannot hold a " .. text:match "^[^:]*", 0) end
  return quote(text)
end

---@param object table
---@return any[] # keys and values by turns, in the order of the keys
local function sorted_members(object)
  local names, values, members = {}, {}, {}
  for key, value in pairs(object) do
    if type(key) ~= "string" and type(key) ~= "number" then error("a JSON key cannot be a " .. type(key), 0) end
    local name = tostring(key)
    if values[name] ~= nil then error("a JSON key cannot be given both as a number and as a string", 0) end
    names[#names + 1], values[name] = name, value
  end
  table.sort(names)
  for i, name in ipairs(names) do
    members[2 * i - 1], members[2 * i] = name, values[name]
  end
  return members
end

---@param value table
---@return boolean
local function is_list(value)
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if value[count] == nil then return false end
  end
  return count > 0
end

---@param list any[]
---@param length integer
---@return boolean # Whether each is a count, which Lua spells as JSON does.
local function are_counts(list, length)
  for i = 1, length do
    local item = list[i]
    if type(item) ~= "number" or item % 1 ~= 0 or item >= SMALLEST_DECIMAL or 1 / item < 0 then return false end
  end
  return true
end

---@param value any
---@param depth integer
---@return string
local function encode(value, depth)
  local kind = type(value)
  if value == nil or rawequal(value, json.null) then return "null" end
  if kind == "string" then return quote(value) end
  if kind == "number" then return encode_number(value) end
  if kind == "boolean" then return tostring(value) end
  if kind == "cdata" then return encode_cdata(value) end
  if kind ~= "table" then error("JSON cannot hold a " .. kind, 0) end
  if depth == DEEPEST then error("JSON cannot hold a table that contains itself", 0) end
  local parts, mark = {}, getmetatable(value)
  if mark == ARRAY or (mark ~= OBJECT and is_list(value)) then
    local length = table.maxn(value)
    if are_counts(value, length) then return "[" .. table.concat(value, ",", 1, length) .. "]" end
    for i = 1, length do
      parts[i] = encode(value[i], depth + 1)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  local members = mark == OBJECT and value or sorted_members(value)
  for i = 2, table.maxn(members), 2 do
    if members[i] ~= nil then parts[#parts + 1] = quote(members[i - 1]) .. ":" .. encode(members[i], depth + 1) end
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

---A view is its own text. A table is an array if its keys are 1 to n, else an object with sorted keys. A time is a
---string. Throws on what JSON cannot hold.
---@param value any
---@return string
function json.encode(value) return encode(value, 0) end

return json
