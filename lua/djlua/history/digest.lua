-- What a report adds up of a period, as one short list of whole numbers, so that it can read a quarter's runs at once.
--
-- The words are kept once, as kinds, and a digest names them by id. In order, it has:
--   how many rules, and for each its kind, rejected, dirty, 1 if it has a diagnosis, how many reasons,
--     and for each of those its kind and rows;
--   how many checks, and for each its kind, its place in STATUSES, judged and offending;
--   how many joins, and for each its kind, left_rows and left_matched.
local ffi = require "ffi"
local decode = require("djlua.std.json").decode
local json = require "djlua.json"
local tables = require "djlua.tables"

local digest = { STATUSES = { "passed", "failed", "skipped" } }

local OF_A_RULE, OF_A_CHECK = { "name", "route", "level", "fields", "finds_repeats" }, { "name", "fields" }
local OF_A_REASON, OF_A_JOIN = { "field", "reason", "shape" }, { "name", "type", "with" }

local RULES = [[
  SELECT name, route, level, fields, finds_repeats, rejected, dirty, diagnosis, reasons
  FROM rules WHERE period_id = ? ORDER BY position]]
local CHECKS = "SELECT name, fields, status, judged, offending FROM checks WHERE period_id = ? ORDER BY position"
local JOINS = 'SELECT name, type, "with", left_rows, left_matched FROM joins WHERE period_id = ? ORDER BY position'

---@param item table
---@param names string[]
---@return string
local function facts_of(item, names)
  local members = {}
  for i, name in ipairs(names) do
    members[2 * i - 1], members[2 * i] = name, item[name]
  end
  return json.encode(json.object(members))
end

---@param row { fields: any }
local function decode_fields(row) row.fields = json.array { unpack(decode(row.fields or "[]")) } end

---@param db djlua.Sqlite
---@param period_id integer
---@param kind_of fun(facts: string): integer Numbers a JSON object of words.
---@return string
function digest.make(db, period_id, kind_of)
  local rules, checks, joins = db:all(RULES, period_id), db:all(CHECKS, period_id), db:all(JOINS, period_id)
  local numbers = { #rules }
  local function add(item, names, ...)
    numbers[#numbers + 1] = kind_of(facts_of(item, names))
    for i = 1, select("#", ...) do
      numbers[#numbers + 1] = math.max(0, math.floor(select(i, ...) or 0))
    end
  end
  for _, rule in ipairs(rules) do
    local reasons = decode(rule.reasons or "[]")
    decode_fields(rule)
    rule.finds_repeats = rule.finds_repeats == 1 or nil
    add(rule, OF_A_RULE, rule.rejected, rule.dirty, rule.diagnosis and 1, #reasons)
    for _, one in ipairs(reasons) do
      add(one, OF_A_REASON, one.rows)
    end
  end
  numbers[#numbers + 1] = #checks
  for _, check in ipairs(checks) do
    decode_fields(check)
    add(check, OF_A_CHECK, tables.find(digest.STATUSES, check.status), check.judged, check.offending)
  end
  numbers[#numbers + 1] = #joins
  for _, join in ipairs(joins) do
    add(join, OF_A_JOIN, join.left_rows, join.left_matched)
  end
  return json.encode(numbers)
end

local ZERO, NINE = ("09"):byte(1, 2)
local room, numbers = 0, nil ---@type integer, any

---@param text string A digest.
---@return any numbers From index 0, good until the next call.
function digest.read(text)
  if #text > room then
    room, numbers = 2 * #text, ffi.new("double[?]", #text)
  end
  local bytes, into, count, number = ffi.cast("const uint8_t *", text), numbers, 0, 0
  for i = 1, #text - 1 do
    local byte = bytes[i]
    if byte >= ZERO and byte <= NINE then
      number = number * 10 + (byte - ZERO)
    else
      into[count], count, number = number, count + 1, 0
    end
  end
  return into
end

return digest
