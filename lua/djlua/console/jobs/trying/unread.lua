-- The rows of a source that could not be read. A sample's file can hold only the others, so these are kept beside it,
-- and are put back among the rows of each trial.
local json = require "djlua.json"
local record = require "djlua.trial.record"
local tables = require "djlua.tables"

local unread = {}

---@class djlua.UnreadRow
---@field number integer Among all the rows.
---@field arrived table<string, string>
---@field field string?
---@field reason string
---@field unparsed string?

---@param input djlua.Trial With no rules.
---@return djlua.UnreadRow[] # In order.
function unread.of(input)
  local function is_dirty(batch, row) return record.fate(batch, row) == "dirty" end
  local rows = {}
  for i, row in ipairs(record.first(input, math.huge, is_dirty)) do
    rows[i] =
      { number = row.number, arrived = row.arrived, field = row.field, reason = row.reason, unparsed = row.unparsed }
  end
  return rows
end

---@param rows djlua.UnreadRow[]
---@param number integer Among those that were read.
---@return integer # Among all.
local function place_of(rows, number)
  for _, row in ipairs(rows) do
    if row.number > number then break end
    number = number + 1
  end
  return number
end

---@param result table A trial's outcome, on the rows that were read.
---@param rows djlua.UnreadRow[]
---@param most integer How many of those it was to take.
function unread.restore(result, rows, most)
  local last = result.read < most and math.huge or place_of(rows, result.read)
  local by_number, numbers = {}, {}
  local function add(row)
    numbers[#numbers + 1] = not by_number[row.number] and row.number or nil
    by_number[row.number] = tables.joined(by_number[row.number] or {}, { row })
  end
  for _, row in ipairs(result.comparison and result.comparison.rows or {}) do
    row.number = place_of(rows, row.number)
  end
  for _, row in ipairs(result.rows) do
    add(tables.merge(row, { number = place_of(rows, row.number) }))
  end
  for _, row in ipairs(rows) do
    if row.number > last then break end
    local before = json.array {}
    for i, field in ipairs(result.input_fields) do
      before[i] = row.arrived[field.name] or json.null
    end
    add(tables.merge(row, { fate = "dirty", rule = "read", before = before, changes = {} }))
    result.read, result.dirty = result.read + 1, result.dirty + 1
  end
  table.sort(numbers)
  result.rows = {}
  for _, number in ipairs(numbers) do
    for _, row in ipairs(by_number[number]) do
      table.insert(result.rows, row)
    end
  end
end

return unread
