-- What differs between two trials of the same rows.
local C = require "djlua.c"
local fault = require "djlua.fault"
local record = require "djlua.trial.record"
local tables = require "djlua.tables"

local comparison = {}

---@class djlua.Difference
---@field count number
---@field examples { number: integer, old: any, new: any }[] Each is a djlua.Record, or nil if it is absent.

---@class djlua.FieldDifference: djlua.Difference
---@field name string
---@field type string
---@field old_name string? Unless the field is new.
---@field old_type string?
---@field package old any
---@field package new any

---@class djlua.Comparison
---@field rows number
---@field changed number Rows that are clean in both, and differ in a field that both have.
---@field moves table<string, table<string, djlua.Difference>> By the old fate, then the new. That of an added
---row is "absent" in a trial that lacks it.
---@field fields djlua.FieldDifference[] Each field of the new output.
---@field removed string[]
---@field is_reordered boolean

local MOST_EXAMPLES = 5

---With no rows yet. Fields pair up by name. Else one of the source's that has the same slot in both was renamed.
---@param old djlua.Trial
---@param new djlua.Trial
---@return djlua.Comparison
function comparison.of_fields(old, new)
  local old_names, new_names = old.output:names(), new.output:names()
  local self, is_paired, last =
    { rows = 0, changed = 0, moves = {}, fields = {}, removed = {}, is_reordered = false }, {}, 0
  for i, name in ipairs(new_names) do
    local field, match = new.output.schema.fields[i - 1], tables.find(old_names, name)
    for j = 1, match and 0 or #old_names do
      local slot = old.output.schema.fields[j - 1].slot
      local is_same = slot == field.slot and (slot < new.input.schema.slots or j == i)
      if is_same and not tables.find(new_names, old_names[j]) then match = j end
    end
    self.fields[i] = { name = name, type = new.output:type_name(i), new = field, count = 0, examples = {} }
    if match then
      self.fields[i].old, self.fields[i].old_name = old.output.schema.fields[match - 1], old_names[match]
      self.fields[i].old_type = old.output:type_name(match)
      is_paired[match], self.is_reordered, last = true, self.is_reordered or match < last, match
    end
  end
  for j, name in ipairs(old_names) do
    if not is_paired[j] then table.insert(self.removed, name) end
  end
  return self
end

---@class djlua.RowCursor
---@field batch any nil at the end.
---@field row integer
---@field number integer
---@field rank number Rises from one source row to the next, and on through the rows of another source.
---@field advance fun()

---@param trial djlua.Trial
---@return djlua.RowCursor
local function cursor_of(trial)
  local self, next_row = {}, trial:rows()
  function self.advance()
    self.batch, self.row, self.number = next_row()
    self.rank = not self.batch and math.huge
      or self.batch.guest ~= nil and trial.report.read + 1 + tonumber(self.batch.positions[self.row])
      or self.number
  end
  self.advance()
  return self
end

---@param old djlua.Trial
---@param new djlua.Trial
---@param most? integer Examples of each difference.
---@return djlua.Comparison
function comparison.of(old, new, most)
  if old.report.read ~= new.report.read then fault.fail("%s changed between the two runs", new.report.from) end
  local self, before, after = comparison.of_fields(old, new), cursor_of(old), cursor_of(new)

  ---@param difference djlua.Difference
  local function note(difference)
    difference.count = difference.count + 1
    if difference.count > (most or MOST_EXAMPLES) then return end
    difference.examples[difference.count] = {
      number = (after.rank <= before.rank and after or before).number,
      old = before.rank <= after.rank and record.of(old, before.batch, before.row) or nil,
      new = after.rank <= before.rank and record.of(new, after.batch, after.row) or nil,
    }
  end

  local function compare_cells()
    local is_changed = false
    for _, field in ipairs(self.fields) do
      local cell = after.batch.columns[field.new.slot][after.row]
      if not field.old then
        if record.text(cell, field.new) then note(field) end
      elseif
        not C.cell_prints_alike(before.batch.columns[field.old.slot][before.row], field.old.type, cell, field.new.type)
      then
        is_changed = true
        note(field)
      end
    end
    if is_changed then self.changed = self.changed + 1 end
  end

  while before.batch or after.batch do
    local from = before.rank <= after.rank and record.fate(before.batch, before.row) or "absent"
    local to = after.rank <= before.rank and record.fate(after.batch, after.row) or "absent"
    self.rows = self.rows + 1
    if from ~= to then
      self.moves[from] = self.moves[from] or {}
      self.moves[from][to] = self.moves[from][to] or { count = 0, examples = {} }
      note(self.moves[from][to])
    elseif to == "clean" then
      compare_cells()
    end
    if from ~= "absent" then before.advance() end
    if to ~= "absent" then after.advance() end
  end
  return self
end

return comparison
