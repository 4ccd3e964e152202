-- The target of a replay, which takes all its rows or none where it can.
local C = require "djlua.c"
local Endpoint = require "djlua.plan.endpoint"
local endpoints = require "djlua.replay.endpoints"
local fault = require "djlua.fault"
local file_target = require "djlua.replay.file_target"

local target = {}

---@class djlua.ReplayTarget
---@field label string
---@field outlet djlua.Outlet
---@field is_empty boolean? It has none of the run's rows.
---@field read (fun(names: string[]): any)? Opens a source of the rows that it has, with at least those fields.
---@field has_no_names boolean? Its columns are known by their order.
---@field encodes_bytes boolean?
---@field store djlua.OpenStore? Whose transaction the rows are in.
---@field prepare fun()? Does all that comes before `commit`.
---@field staged string? Then, the file that is gone once it has committed.
---@field commit fun()?

---@param replay djlua.Replay
---@param is_elsewhere boolean No run that is replayed wrote to it.
---@return djlua.ReplayTarget
function target.open(replay, is_elsewhere)
  local to, scope, plan = endpoints.adding(replay.at.to), replay.scope, replay.pass.plan
  if to:is_partitioned() then
    fault.misuse(
      to.where,
      "rows cannot be added to the partitions of %s: run the job again, or replay to a file",
      to.label
    )
  end
  local path = endpoints.file_of(to)
  if path then return file_target.open(replay, path) end
  local is_preview = replay.settings.is_preview -- not every place can take rows back
  local terms = not is_preview and to:has_transactions() and { book = replay.book } or nil
  local sink = is_preview and Endpoint.open_blackhole(scope)
    or replay.stores:open_outlet(scope, to, plan.fields.schema, terms).sink
  ---@type djlua.ReplayTarget
  local self = { label = to.label, outlet = { sink = sink, schema = plan.fields.schema } }
  self.store = terms and replay.stores:of(to)
  if to:is_lake() and not require("djlua.replay.lake_shelf").version(to) then
    self.is_empty = true
  elseif endpoints.is_table(to) then
    self.read = function() return endpoints.read_back(scope, to) end
  else
    self.is_empty = is_elsewhere
  end
  function self.commit()
    fault.call(nil, sink.publish, sink)
    if self.store then fault.call(nil, self.store.store.commit, self.store.store) end
  end
  return self
end

---@param store djlua.OpenStore
function target.begin(store) fault.call(nil, C.replay_begin, store.teller) end

return target
