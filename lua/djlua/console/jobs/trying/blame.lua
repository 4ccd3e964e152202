-- Which rule last changed a cell. The engine keeps only how a row arrived and how it left, so where several rules
-- work on one field, the job is tried again up to each of them.
local Attempt = require "djlua.steps.attempt"
local Feed = require "djlua.console.jobs.trying.feed"
local job = require "djlua.job"
local record = require "djlua.trial.record"
local tables = require "djlua.tables"

---@alias djlua.Changer fun(row: djlua.Record, field: { name: string, from: string }): djlua.Rule?

local SECONDS = 1 -- after which no further trial is begun

---@param rules djlua.Rule[]
---@return table<integer, integer> # For each rule, the last of the route rule that it is in, or else itself.
local function cuts_of(rules)
  local cuts, last = {}, 0
  for index, item in ipairs(rules) do
    if index > last then
      last = index
      for _, branch in ipairs(item.branches or {}) do
        last = last + branch.count
      end
    end
    cuts[index] = last
  end
  return cuts
end

---@param input djlua.Trial
---@param trial djlua.Trial Of those rows.
---@param most integer Rows that will be asked of.
---@return djlua.Changer
return function(input, trial, most)
  local rules, suspects, states = trial.job.rules, {}, {}
  local cuts, deadline = cuts_of(rules), Attempt.clock() + SECONDS

  local function suspects_of(field)
    local list = {}
    for index, counted in ipairs(trial.report.rules) do
      -- Lua may assign to fields that it does not read.
      local is_unbound = #counted.fields == 0 or rules[index].declared_as == "lua" or #rules[index].declared == 0
      local names_it = tables.find(counted.fields, field.name) or tables.find(counted.fields, field.from)
      if counted.changed > 0 and (is_unbound or names_it) then table.insert(list, index) end
    end
    return list
  end

  ---@return table<integer, table<string, string>>|false # The cells by row, once those rules are done.
  local function state_after(count)
    if states[count] == nil and Attempt.clock() < deadline then
      local ok, part = pcall(input.retry, input, job.vary(trial.job, { first = count }), Feed.plain_settings())
      states[count] = ok and {}
      for _, one in ipairs(ok and record.first_clean(part, most) or {}) do
        states[count][one.number] = states[count][one.number] or one.cells
      end
      if ok then part:close() end
    end
    return states[count] or false
  end

  return function(row, field)
    suspects[field] = suspects[field] or suspects_of(field)
    local list, value = suspects[field], row.cells[field.name]
    for i = #list, 2, -1 do
      local cells = cuts[list[i - 1]] < list[i] and (state_after(cuts[list[i - 1]]) or {})[row.number]
      if not cells then return nil end
      if (cells[field.name] or cells[field.from]) ~= value then return rules[list[i]] end
    end
    return rules[list[1]]
  end
end
