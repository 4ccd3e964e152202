-- What one step of a run counted in all. A stream has a period for each quarter of an hour, so SQLite adds them up.
local period = require "djlua.history.period"
local tables = require "djlua.tables"

-- For each list: what names an item, and what only some periods have.
local LISTS = {
  rules = { key = "name, route, fields", occasional = { "diagnosis", "reasons", "samples" } },
  checks = { key = "name, fields", occasional = { "value", "reason", "rows_to" } },
  joins = { key = "name", occasional = {} },
}
local SUMS = [[
  SELECT %s%s position, max(period_id) AS last FROM %s
  WHERE period_id IN (SELECT id FROM periods WHERE run_id = ? AND step = ?)
  GROUP BY position, %s ORDER BY last, position]]

---@param form string With %1 for a name.
---@param names string[]
---@return string
local function columns(form, names) return (table.concat(names, " "):gsub("(%S+) ?", form)) end

---One list for each set of items that the step has had, with all that they counted while it had them.
---@param db djlua.Sqlite
---@param list string
---@param run integer
---@param step integer
---@return table[][] # The latest last.
local function layouts_of(db, list, run, step)
  local counts, occasional, layouts, last = period.GROWING[list], LISTS[list].occasional, {}, nil
  local sums = SUMS:format(
    columns("sum(%1) AS %1, ", counts),
    columns("max(iif(typeof(%1) = 'null', NULL, period_id)) AS %1, ", occasional),
    list,
    LISTS[list].key
  )
  local one = ("SELECT * FROM %s WHERE period_id = ? AND position = ?"):format(list)
  for _, sum in ipairs(db:all(sums, run, step)) do
    local item = db:first(one, sum.last, sum.position)
    for _, name in ipairs(counts) do
      item[name] = sum[name]
    end
    for _, name in ipairs(occasional) do
      item[name] = item[name] or sum[name] and db:first(one, sum[name], sum.position)[name]
    end
    if sum.last ~= last then table.insert(layouts, {}) end
    table.insert(layouts[#layouts], item)
    last = sum.last
  end
  return layouts
end

---@param db djlua.Sqlite
---@param run integer Its id.
---@param step integer Its position.
---@param decode fun(row: table): table
---@return djlua.Period
return function(db, run, step, decode)
  local ledger = ("SELECT %s 0 FROM periods WHERE run_id = ? AND step = ?"):format(
    columns("total(%1) AS %1, ", period.LEDGER)
  )
  local parts = { tables.merge(period.empty(), db:first(ledger, run, step)) }
  for list in pairs(LISTS) do
    for _, items in ipairs(layouts_of(db, list, run, step)) do
      for _, item in ipairs(items) do
        decode(item)
      end
      table.insert(parts, tables.merge(period.empty(), { [list] = items }))
    end
  end
  return period.sum(parts)
end
