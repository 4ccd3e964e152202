-- What one step counted in one stretch of time. A finite step has one period, and an endless stream many.
local tables = require "djlua.tables"

local period = { LEDGER = { "read", "added", "written", "dirty", "dropped", "resumed" } }

---@class djlua.PastRule
---@field name string "read" and "write" are the source and the target.
---@field route string?
---@field level "error"|"warn"
---@field fields string[]
---@field finds_repeats boolean?
---@field rejected number
---@field dirty number
---@field dropped number
---@field changed number
---@field seconds number
---@field diagnosis string?
---@field reasons djlua.PastReason[]?
---@field samples djlua.SampleRow[]?

---@class djlua.PastJoin
---@field name string
---@field type string
---@field with string
---@field left_rows number
---@field left_matched number
---@field right_rows number
---@field right_matched number
---@field ambiguous number

---@class djlua.Period
---@field started number? A finite step's is that of its run.
---@field serial integer? Tells it from the others of a stream.
---@field read number
---@field added number
---@field written number
---@field dirty number
---@field dropped number
---@field resumed number
---@field rules djlua.PastRule[]
---@field checks table[] As in a report.
---@field joins djlua.PastJoin[]
---@field measures table<string, string>? What `drift` measured, as exact decimals.

-- For each list in a period, the counts that grow with its rows.
local GROWING = {
  rules = { "rejected", "dirty", "dropped", "changed", "seconds" },
  checks = { "judged", "offending", "seconds" },
  joins = { "left_rows", "left_matched", "ambiguous" },
}
period.GROWING = GROWING
local OF_A_RULE = "name route level fields finds_repeats rejected dirty dropped changed seconds diagnosis"
local OF_A_CHECK = "name kind level fields status judged offending value limit reason rows_to label seconds"

---@param item table
---@param names string
---@return any
local function pick(item, names)
  local picked = {}
  for name in names:gmatch "%S+" do
    picked[name] = item[name]
  end
  return picked
end

---@return djlua.Period
function period.empty()
  return { read = 0, added = 0, written = 0, dirty = 0, dropped = 0, resumed = 0, rules = {}, checks = {}, joins = {} }
end

---@param report djlua.Report
---@param name "read"|"write"
---@return djlua.PastRule
local function refusals(report, name)
  local count = report.refused[name]
  return {
    name = name,
    level = "error",
    fields = {},
    rejected = count,
    dirty = count,
    dropped = 0,
    changed = 0,
    seconds = 0,
    diagnosis = report.refused_diagnosis[name],
  }
end

---All that a report has counted. The rules start with "read" and end with "write".
---@param report djlua.Report
---@param joins djlua.JoinReport[]? In place of the report's.
---@return djlua.Period
function period.of(report, joins)
  local self = period.empty()
  for _, name in ipairs(period.LEDGER) do
    self[name] = report[name]
  end
  self.measures, self.rules[1] = report.measures, refusals(report, "read")
  for i, rule in ipairs(report.rules) do
    self.rules[i + 1] = pick(rule, OF_A_RULE)
  end
  table.insert(self.rules, refusals(report, "write"))
  for i, check in ipairs(report.checks or {}) do
    self.checks[i] = pick(check, OF_A_CHECK)
  end
  for i, join in ipairs(joins or report.joins) do
    self.joins[i] = {
      name = join.name,
      type = join.type,
      with = join.with,
      left_rows = join.rows.left,
      left_matched = join.matched.left,
      right_rows = join.rows.right,
      right_matched = join.matched.right,
      ambiguous = join.ambiguous,
    }
  end
  return self
end

---Leaves out the source and the target if they refused nothing.
---@param self djlua.Period As `of` or `since` gave it.
---@return djlua.Period self
function period.trim(self)
  if self.rules[#self.rules].rejected == 0 then table.remove(self.rules) end
  if self.rules[1].rejected == 0 then table.remove(self.rules, 1) end
  return self
end

---@param items table[]
---@return string[] # For each, what it has in common with itself in another period.
local function keys_of(items)
  local keys, namesakes = {}, {}
  for i, item in ipairs(items) do
    local name = table.concat({ item.name, item.route or "", unpack(item.fields or {}) }, "\0")
    namesakes[name] = (namesakes[name] or 0) + 1
    keys[i] = namesakes[name] .. "\0" .. name
  end
  return keys
end

---What has been counted between two moments.
---@param earlier djlua.Period
---@param later djlua.Period
---@return djlua.Period
function period.since(earlier, later)
  local self = period.empty()
  for _, name in ipairs(period.LEDGER) do
    self[name] = later[name] - earlier[name]
  end
  for list, counts in pairs(GROWING) do
    local earlier_keys = keys_of(earlier[list])
    for i, key in ipairs(keys_of(later[list])) do
      local item, before = tables.merge(later[list][i]), earlier[list][tables.find(earlier_keys, key)] or {}
      for _, name in ipairs(counts) do
        item[name] = item[name] and math.max(item[name] - (before[name] or 0), 0)
      end
      self[list][i] = item
    end
  end
  return self
end

---Adds up the namesakes in one list. All but the counts are as of the latest that has them.
---@param periods djlua.Period[]
---@param list string
---@return table[]
local function sum_of_list(periods, list)
  local sums, by_key = {}, {}
  for _, each in ipairs(periods) do
    for i, key in ipairs(keys_of(each[list])) do
      local sum = by_key[key] or {}
      if not by_key[key] then table.insert(sums, sum) end
      by_key[key] = sum
      for member, value in pairs(each[list][i]) do
        sum[member] = tables.find(GROWING[list], member) and (sum[member] or 0) + value or value
      end
    end
  end
  return sums
end

---@param periods djlua.Period[] The oldest first.
---@return djlua.Period
function period.sum(periods)
  local self = period.empty()
  for _, each in ipairs(periods) do
    for _, name in ipairs(period.LEDGER) do
      self[name] = self[name] + each[name]
    end
  end
  for list in pairs(GROWING) do
    self[list] = sum_of_list(periods, list)
  end
  return self
end

return period
