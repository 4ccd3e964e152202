-- A trial as plain data for the API, in which every value is text.
local document = require "djlua.console.jobs.document"
local joins = require "djlua.show.joins"
local json = require "djlua.json"
local record = require "djlua.trial.record"
local tables = require "djlua.tables"

local outcome = {}

---@param fields djlua.Fields
---@return { name: string, type: string }[]
function outcome.fields_of(fields)
  local list = {}
  for i, name in ipairs(fields:names()) do
    list[i] = { name = name, type = fields:type_name(i) }
  end
  return list
end

---@param item djlua.Rule?
---@return string? # Unless it is a script's.
function outcome.path_of(item)
  local path = item and document.locate(item.where)
  return path ~= "/script" and path or nil
end

---@param fields { name: string }[]
---@param cells table<string, string>
---@return any[]
local function in_order(fields, cells)
  local values = json.array {}
  for i, field in ipairs(fields) do
    values[i] = cells[field.name] or json.null
  end
  return values
end

---@param self table The outcome.
---@param trial djlua.Trial
---@param one djlua.Record
---@param changer djlua.Changer
---@return table
local function row_of(self, trial, one, changer)
  local item, changes = trial.job.rules[one.rule], {}
  for _, field in ipairs(one.cells and self.output_fields or {}) do
    if field.from and one.arrived[field.from] ~= one.cells[field.name] then
      table.insert(changes, { field = field.name, path = outcome.path_of(changer(one, field)) })
    end
  end
  return {
    number = one.number,
    fate = one.fate,
    before = in_order(self.input_fields, one.arrived),
    after = one.cells and in_order(self.output_fields, one.cells),
    changes = changes,
    path = outcome.path_of(item),
    rule = item and item.name or one.rule == 0 and "read" or nil,
    field = one.field,
    reason = one.reason,
    unparsed = one.unparsed,
  }
end

---@param trial djlua.Trial
---@return table # The lists `rules`, `checks` and `joins`.
local function results_of(trial)
  local report, lists = trial.report, { rules = {}, checks = {}, joins = {} }
  local summaries = joins.json(report) or {}
  for i, item in ipairs(trial.job.rules) do
    lists.rules[i] = tables.merge(report.rules[i] or {}, { path = outcome.path_of(item) })
    local join = report.joins[#lists.joins + 1]
    if join and item.declared_as == "join" and join.name == item.name then
      local summary = summaries[#lists.joins + 1]
      table.insert(lists.joins, { path = outcome.path_of(item), name = join.name, summary = summary })
    end
  end
  for i, result in ipairs(report.checks) do
    lists.checks[i] = tables.merge(result, { path = outcome.path_of(trial.job.checks[i]) })
  end
  return lists
end

---@param input djlua.Trial
---@param trial djlua.Trial Of those rows.
---@param fields djlua.FieldDifference[] Of the trial, against its input.
---@param changer djlua.Changer
---@param most integer Rows.
---@return table
function outcome.of(input, trial, fields, changer, most)
  local report = trial.report
  local self = tables.merge(results_of(trial), {
    step = trial.job.step,
    status = report.status,
    message = report.error and report.error.message,
    source = report.from,
    is_partial = input.is_partial,
    detected = report.detected,
    read_diagnosis = report.refused_diagnosis.read,
    input_fields = outcome.fields_of(trial.input),
    output_fields = {},
    warnings = {},
    rows = {},
  })
  for _, key in ipairs { "read", "added", "written", "dirty", "dropped", "seconds" } do
    self[key] = report[key]
  end
  for i, warning in ipairs(report.warnings) do
    self.warnings[i] = select(2, document.locate(warning))
  end
  for i, field in ipairs(fields) do
    self.output_fields[i] = { name = field.name, type = field.type, from = field.old_name }
  end
  for i, one in ipairs(record.first(trial, most, function() return true end)) do
    self.rows[i] = row_of(self, trial, one, changer)
  end
  return self
end

return outcome
