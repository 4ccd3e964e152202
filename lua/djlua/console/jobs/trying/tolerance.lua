-- Goes on with a job that has wrong parts, by leaving those out one by one.
local document = require "djlua.console.jobs.document"
local fault = require "djlua.fault"

local tolerance = {}

local MOST_LEFT_OUT = 50
local OPTIONAL_KEYS =
  { from = true, to = true, dirty = true, results = true, alerts = true, max_dirty = true, rule_timeout = true }

---@param path string
---@return string? # The innermost rule or check that it is in, or else the key of the job or the step, if that can go.
function tolerance.part_at(path)
  local last = 0
  for after in path:gmatch "/%f[%a]rules/%d+()" do
    last = after --[[@as integer]]
  end
  local node = path:match "^/checks/%d+" or path:match "^/steps/%d+/checks/%d+" or last > 0 and path:sub(1, last - 1)
  if node then return node end
  local step = path:match "^/steps/%d+" or ""
  local key = path:match("^/([%a_]+)", #step + 1)
  return OPTIONAL_KEYS[key] and step .. "/" .. key or nil
end

---@param part string
---@return boolean
function tolerance.spares_source(part) return not part:find "^/from$" and not part:find "^/steps/%d+/from$" end

---Calls `work` until it passes. Raises the first fault that leaving a part out cannot mend.
---@generic T
---@param order djlua.JobOrder Its `left_out` grows.
---@param work fun(): T
---@param may_go fun(part: string, problem: djlua.Fault): boolean
---@return T
function tolerance.persist(order, work, may_go)
  order.left_out = order.left_out or {}
  for attempt = 1, math.huge do
    local ok, result = xpcall(work, fault.of)
    if ok then return result end
    local path = document.locate(tostring(result))
    local part = path and not result.is_abandoned and attempt <= MOST_LEFT_OUT and tolerance.part_at(path)
    if not part or order.left_out[part] or not may_go(part, result) then error(result) end
    order.left_out[part] = true
  end
  error "unreachable"
end

return tolerance
