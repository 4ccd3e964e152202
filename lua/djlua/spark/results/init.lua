-- Brings the rows of the last phase to the job's targets.
local carried = require "djlua.spark.results.carried"

local results = {}

---@param flow djlua.Flow
---@param outlets djlua.Outlets
function results.deliver(flow, outlets) carried.deliver(flow, outlets) end

return results
