-- What an edit does to rows: a trial of it against one of the published version.
local comparison = require "djlua.trial.comparison"
local tables = require "djlua.tables"

local MOST_ROWS = 200

---@param rows table<integer, table> Gains it, if it is new.
---@param example { number: integer, old: djlua.Record?, new: djlua.Record? }
---@return table
local function row_for(rows, example)
  rows[example.number] = rows[example.number]
    or {
      number = example.number,
      old_fate = example.old and example.old.fate or "absent",
      new_fate = example.new and example.new.fate or "absent",
      old_reason = example.old and example.old.reason,
      new_reason = example.new and example.new.reason,
      cells = {},
    }
  return rows[example.number]
end

---@param rows table<integer, table>
---@return table[] # Those whose fate differs come first, so that many changed cells cannot hide them.
local function first_of(rows)
  local list = {}
  for _, row in pairs(rows) do
    table.insert(list, row)
  end
  table.sort(list, function(a, b)
    if (a.old_fate == a.new_fate) ~= (b.old_fate == b.new_fate) then return a.old_fate ~= a.new_fate end
    return a.number < b.number
  end)
  return { unpack(list, 1, math.min(#list, MOST_ROWS)) }
end

---@param old djlua.Trial
---@param new djlua.Trial
---@return table
return function(old, new)
  local found, rows, added = comparison.of(old, new, MOST_ROWS), {}, {}
  local counts = { clean = 0, dirty = 0, dropped = 0, absent = 0 }
  for _, by_new_fate in pairs(found.moves) do
    for fate, difference in pairs(by_new_fate) do
      counts[fate] = counts[fate] + difference.count
      for _, example in ipairs(difference.examples) do
        row_for(rows, example)
      end
    end
  end
  local removed = found.removed
  for _, field in ipairs(found.fields) do
    if field.name ~= field.old_name then
      added, removed = tables.joined(added, { field.name }), tables.joined(removed, { field.old_name })
    end
    for _, example in ipairs(field.old_name and field.examples or {}) do
      local cell =
        { field = field.name, before = example.old.cells[field.old_name], after = example.new.cells[field.name] }
      table.insert(row_for(rows, example).cells, cell)
    end
  end
  return {
    newly_passed = counts.clean,
    newly_failed = counts.dirty,
    newly_dropped = counts.dropped + counts.absent,
    changed = found.changed,
    fields_added = added,
    fields_removed = removed,
    rows = first_of(rows),
  }
end
