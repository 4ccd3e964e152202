-- An errand: traces the fields of a job. It opens the job's sources for their headers, and writes nothing.
local lineage = require "djlua.lineage"
local loading = require "djlua.console.jobs.loading"
local secrets = require "djlua.secrets"

---@param order djlua.JobOrder
---@return djlua.Lineage
return function(order)
  local traced = lineage.of_job(loading.job(order), { params = order.params, words = {}, given = {} })
  for i, note in ipairs(traced.notes) do
    traced.notes[i] = secrets.hide((note:gsub("#/[^:]*: ", "")))
  end
  return traced
end
