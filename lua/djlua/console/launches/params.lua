-- The parameters of a launch. They are stored and shown, so none may be a secret.
local discretion = require "djlua.history.discretion"
local json = require "djlua.json"
local refuse = require "djlua.console.refuse"
local secrets = require "djlua.secrets"
local system_dates = require "djlua.job.system_dates"
local tables = require "djlua.tables"
local time = require "djlua.std.time"

local params = { BUSINESS_DATE = "bizDate" }

---@param given table<string, string>
function params.check(given)
  for _, name in ipairs(tables.names(given)) do
    local value, field = given[name], "params." .. name
    if not name:find "^[%w_.-]+$" then
      refuse.invalid(field, "A parameter's name has only letters, digits, dots, dashes and underscores.")
    end
    if value:find "%z" then refuse.invalid(field, "A parameter cannot hold a NUL character.") end
    if discretion.params({ [name] = "" })[name] ~= "" or secrets.hide(value) ~= value then
      local message =
        "Parameters are stored and shown, so none may hold a secret or be named as one. Use a data source."
      refuse(422, "param_secret", message, { field = field })
    end
  end
end

---@param given table<string, string>
---@return table<string, string> # With the system's dates that a schedule would give for its `bizDate`.
function params.with_business_day(given)
  local day = not given[system_dates.BUSINESS_DAY] and time.parse(given[params.BUSINESS_DATE])
  if not day or day.kind ~= "date" then return given end
  local text = day:format "yyyyMMdd"
  return tables.merge(
    { [system_dates.BUSINESS_DAY] = text, [system_dates.RUN_DAY] = system_dates.shift(text, 1) },
    given
  )
end

---A run resumes only one with the same parameters. So the slot's own day and time go only to a job that names them, or
---a run by hand for a date would write again the rows that a killed slot had committed.
---@param given table<string, string>
---@param text string The job's.
---@return table<string, string>
function params.named_by(given, text)
  local kept = tables.merge(given)
  for _, name in ipairs { system_dates.RUN_DAY, system_dates.RUN_TIME } do
    if not text:find(name, 1, true) then kept[name] = nil end
  end
  return kept
end

---@param given table<string, string>
---@return string # The same for runs of one business date and setting, whenever and however they were started.
function params.work_of(given) return json.encode(params.named_by(given, "")) end

return params
