-- What a report adds up of a period, as one short list of whole numbers, so that it can read a quarter's runs at once.
--
-- The words are kept once, in `kinds`, and a digest names them by id. In order, it has:
--   how many rules, and for each its kind, rejected, dirty, 1 if it has a diagnosis, how many reasons,
--     and for each of those its kind and rows;
--   how many checks, and for each its kind, its place in STATUSES, judged and offending;
--   how many joins, and for each its kind, left_rows and left_matched.
local ffi = require "ffi"
local json = require "djlua.json"
local tables = require "djlua.tables"

local digest = { STATUSES = { "passed", "failed", "skipped" } }

-- A kind outlives the periods that have it, since none of those has a higher id than `last_period`.
local NOTE_KIND = [[
  INSERT INTO kinds (facts, last_period) VALUES (?1, ?2)
  ON CONFLICT (facts) DO UPDATE SET last_period = max(last_period, ?2) RETURNING id]]

---@param item table
---@param names string
---@return string
local function facts_of(item, names)
  local members = {}
  for name in names:gmatch "%S+" do
    local value = name == "fields" and json.array { unpack(item.fields or {}) } or item[name]
    if value then
      members[#members + 1], members[#members + 2] = name, value
    end
  end
  return json.encode(json.object(members))
end

---@param db djlua.Sqlite
---@param period_id integer
---@param counted djlua.Period
function digest.put(db, period_id, counted)
  local numbers = { #counted.rules }
  local function add(item, names, ...)
    numbers[#numbers + 1] = db:first(NOTE_KIND, facts_of(item, names), period_id).id
    for i = 1, select("#", ...) do
      numbers[#numbers + 1] = math.max(0, math.floor(select(i, ...) or 0))
    end
  end
  for _, rule in ipairs(counted.rules) do
    local reasons = rule.reasons or {}
    add(rule, "name route level fields finds_repeats", rule.rejected, rule.dirty, rule.diagnosis and 1, #reasons)
    for _, reason in ipairs(reasons) do
      add(reason, "field reason shape", reason.rows)
    end
  end
  numbers[#numbers + 1] = #counted.checks
  for _, check in ipairs(counted.checks) do
    add(check, "name fields", tables.find(digest.STATUSES, check.status), check.judged, check.offending)
  end
  numbers[#numbers + 1] = #counted.joins
  for _, join in ipairs(counted.joins) do
    add(join, "name type with", join.left_rows, join.left_matched)
  end
  db:all("REPLACE INTO digests VALUES (?, ?)", period_id, json.encode(numbers))
end

---Makes digests for periods that have none, from their rows in the other tables.
---@param db djlua.Sqlite
---@param most integer -1 for all.
---@return boolean is_done
function digest.put_missing(db, most)
  local decode = require("djlua.std.json").decode
  local columns = {
    rules = "name, route, level, fields, finds_repeats, rejected, dirty, diagnosis, reasons",
    checks = "*",
    joins = "*",
  }
  local missing = db:all("SELECT id FROM periods WHERE id NOT IN (SELECT period_id FROM digests) LIMIT ?", most)
  for _, row in ipairs(missing) do
    local counted = {}
    for list, names in pairs(columns) do
      counted[list] = db:all(("SELECT %s FROM %s WHERE period_id = ? ORDER BY position"):format(names, list), row.id)
      for _, item in ipairs(counted[list]) do
        item.fields, item.reasons = decode(item.fields), decode(item.reasons)
        item.finds_repeats = item.finds_repeats == 1
      end
    end
    digest.put(db, row.id, counted)
  end
  return #missing ~= most
end

---Removes the kinds that only pruned periods had.
---@param db djlua.Sqlite
function digest.prune(db)
  db:all "DELETE FROM kinds WHERE last_period < (SELECT min(id) FROM periods) OR NOT EXISTS (SELECT 1 FROM periods)"
end

local ZERO, NINE = ("09"):byte(1, 2)
local room, numbers = 0, nil

---@param text string A stored digest.
---@return any numbers From index 0, good until the next call.
function digest.read(text)
  if #text > room then
    room, numbers = 2 * #text, ffi.new("double[?]", #text)
  end
  local bytes, into, count, number =
    ffi.cast("const uint8_t *", text),
    numbers, --[[@as any]]
    0,
    0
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
