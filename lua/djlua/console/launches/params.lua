-- The parameters of a launch. They are stored and shown, so none may be a secret.
local refuse = require "djlua.console.refuse"
local secrets = require "djlua.secrets"
local system_dates = require "djlua.job.system_dates"
local tables = require "djlua.tables"

local params = { BUSINESS_DATE = "bizDate" }

---@param given table<string, string>
function params.check(given)
  for _, name in ipairs(tables.names(given)) do
    local value, field = given[name], "params." .. name
    if not name:find "^[%w_.-]+$" then
      refuse.invalid(field, "A parameter's name has only letters, digits, dots, dashes and underscores.")
    end
    if value:find "%z" then refuse.invalid(field, "A parameter cannot hold a NUL character.") end
    if secrets.is_name(name) or secrets.hide(value) ~= value then
      local message = "Parameters are stored and shown. Keep a password or a key in a data source."
      refuse(422, "param_secret", message, { field = field })
    end
  end
end

---@param given table<string, string>
---@return table<string, string> # With a `system.biz.date` that agrees with `bizDate`, unless it has its own.
function params.with_business_day(given)
  local day = given[params.BUSINESS_DATE] and system_dates.shift(given[params.BUSINESS_DATE], 0)
  return tables.merge({ [system_dates.BUSINESS_DAY] = day and (day:gsub("-", "")) or nil }, given)
end

return params
