-- An errand: traces the fields of a job. It opens the job's sources for their headers, and writes nothing.
-- Viewers see the trace, so it is masked as the history is.
local discretion = require "djlua.history.discretion"
local lineage = require "djlua.lineage"
local loading = require "djlua.console.jobs.loading"
local masking = require "djlua.history.masking"

---The fields of a file that lacks its header are its first row.
---@param outputs djlua.Output[]
local function mask_fields(outputs)
  for _, output in ipairs(outputs) do
    for _, field in ipairs(output.fields) do
      field.name = masking.text(field.name)
      for _, thread in ipairs(field.threads) do
        thread.field = thread.field and masking.text(thread.field)
      end
    end
  end
end

---@param order djlua.JobOrder
---@return djlua.Lineage
return function(order)
  local whole, call = loading.job(order), { params = order.params, words = {}, given = {} }
  local traced = lineage.of_job(whole, call)
  for i, note in ipairs(traced.notes) do
    traced.notes[i] = discretion.problem((note:gsub("#/[^:]*: ", "")), call, whole)
  end
  mask_fields(traced.outputs)
  return traced
end
