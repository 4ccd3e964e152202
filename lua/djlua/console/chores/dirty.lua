-- Has a child keep the index of dirty rows up to date.
local C = require "djlua.c"
local dirty = require "djlua.console.dirty"
local errand = require "djlua.console.errand"
local index = require "djlua.console.dirty.index"
local log = require "djlua.console.log"
local places = require "djlua.console.dirty.places"
local status = require "djlua.console.dirty.status"

-- Only a look at each file shows that one was edited in place.
local ROUND_SECONDS, LONGEST_SECONDS = 30, 3600
-- After an update it rests as long as that took, so a stream that never stops leaves half of a core to the jobs.
local LONGEST_REST = 30

local child, started, rests_until, next_round, glance, failure

---@return number
local function now() return tonumber(C.clock_nanoseconds()) / 1e9 end

---@return boolean
local function is_behind()
  local latest = places.glance()
  if latest == glance then return false end
  glance = latest
  local ok, fingerprint = pcall(
    index.read,
    function(db) return db:first("SELECT fingerprint FROM state").fingerprint end
  )
  return not ok or not places.still_have(fingerprint)
end

local function collect()
  local has_ended, _, problem = child:poll()
  if not has_ended then return end
  local message = problem and problem.message
  if message and message ~= failure then log("the dirty rows were not indexed: %s", message) end
  child, failure, next_round = nil, message, now() + ROUND_SECONDS
  rests_until = now() + math.min(now() - started, LONGEST_REST)
  status.note_failure(message)
end

return {
  tick = function()
    if not started then dirty.remove_downloads() end
    if child then collect() end
    if child or rests_until and now() < rests_until then return end
    if not started or now() >= next_round or is_behind() then
      started, next_round = now(), now() + ROUND_SECONDS
      child = errand.start("djlua.console.dirty.keeper", {}, { call = "update", seconds = LONGEST_SECONDS })
    end
  end,
  stop = function()
    if child then child:close() end
  end,
}
