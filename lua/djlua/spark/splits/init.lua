-- Cuts a job's source into splits, and opens one in a task.
local C = require "djlua.c"

local splits = {}

---@class djlua.Splits
---@field order any Plain data, for every task.
---@field own any[] The same for each split, in input order. There is at least one.
---@field is_stable boolean? To read a split again gives the same rows, and costs little.
---@field inputs djlua.PhaseInput[]?

---@param endpoint djlua.Endpoint
---@return string? # Why tasks cannot read it.
function splits.refusal(endpoint)
  local path = endpoint:path()
  if endpoint.scheme == "lua" then return endpoint.label .. " is written in Lua, and cannot be split" end
  if endpoint.scheme == "file" and (not path or C.process_is_special_file(path)) then
    return endpoint.label .. " can be read only once, and only here: save it as a file"
  end
  if endpoint.scheme == "kafka" or endpoint.options.watch or endpoint.options.cursor or endpoint.options.since then
    return endpoint.label .. " is a stream: run it without --engine, on as many machines as it needs"
  end
  return nil
end

---@param flow djlua.Flow
---@return any source It gives the fields, and is never read.
function splits.survey(flow)
  return flow.at.from:open_source(flow.pass.scope, flow.at.outputs, { [".job"] = flow.pass.job.name })
end

---@param flow djlua.Flow
---@return djlua.Splits
function splits.of(flow)
  return { order = { outputs = flow.at.outputs }, own = { {} }, is_stable = flow.at.from.scheme == "file" }
end

---@param work djlua.SparkWork
---@param order table
---@param _own table
---@return any source
function splits.open(work, order, _own)
  return work.at_from:open_source(work.scope, order.outputs, { [".job"] = work.pass.job.name })
end

return splits
