-- An errand: a job as a script that runs without the console.
local as_lua = require "djlua.job.json.as_lua"
local document = require "djlua.console.jobs.document"
local fault = require "djlua.fault"
local fence = require "djlua.console.jobs.fence"
local json = require "djlua.json"
local secrets = require "djlua.secrets"
local tables = require "djlua.tables"

local HEADING = [[
-- Version %d of the console's job %s.
-- Outside the console, nothing keeps a parameter within its data source.
]]

---Whoever runs the script gives it the passwords, and the job could write one among its rows.
---@param order djlua.JobOrder
local function refuse_readers_of_secrets(order)
  for _, path in ipairs(tables.names(order.reached)) do
    for name, value in pairs(document.parse(order.reached[path].endpoint or "{}")) do
      if secrets.is_name(name) and order.document:find(value, 1, true) then
        fault.misuse(nil, "the job cannot read %s, which in the script stands for a data source's secret", value)
      end
    end
  end
end

---@param names string[]?
---@return string
local function note_of_channels(names)
  if not names then return "" end
  local quoted = {}
  for i, name in ipairs(names) do
    quoted[i] = json.encode(name)
  end
  local note = "-- It does not alert the console's channels %s, since they hold secrets. Add `alerts` to the job.\n"
  return note:format(table.concat(quoted, ", "))
end

---@param order djlua.JobOrder Whose endpoints have parameters in the place of secrets.
---@return string
return function(order)
  local script, note = document.parse(order.document).script, note_of_channels(order.unheard)
  if type(script) == "string" then return order.unheard and script:gsub("\n?$", "\n", 1) .. note or script end
  refuse_readers_of_secrets(order)
  return HEADING:format(order.version, order.name) .. note .. as_lua(fence.raise(order).read, "  ")
end
