-- Turns the slots that have come into launches. One transaction claims a slot, queues it and moves the schedule on, so
-- a kill at any moment neither loses nor doubles one.
local Plan = require "djlua.console.schedules.plan"
local fault = require "djlua.fault"
local launches = require "djlua.console.launches"
local queue = require "djlua.console.launches.queue"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local due = {}

-- A slot that is noticed later than this was missed.
local ON_TIME_SECONDS = 120
-- Of one schedule: both the missed slots that are caught up, and the launches that may wait.
local MOST_WAITING = 100

---@class djlua.Skipped Slots in a row.
---@field first djlua.Slot
---@field last djlua.Slot
---@field count integer
---@field reason string?

---@param group djlua.Skipped?
---@param slot djlua.Slot
---@return djlua.Skipped
local function with_slot(group, slot)
  return { first = group and group.first or slot, last = slot, count = group and group.count + 1 or 1 }
end

---@param db djlua.Sqlite
---@param schedule integer
---@param slot djlua.Slot
---@return boolean # False if it was claimed before.
function due.claim(db, schedule, slot)
  return db:first("INSERT OR IGNORE INTO claims VALUES (?, ?, ?) RETURNING at", schedule, slot.at, Plan.day_of(slot))
    ~= nil
end

---@param db djlua.Sqlite
---@param schedule integer
---@param slot djlua.Slot
---@return boolean
function due.has_slot(db, schedule, slot)
  local sql = "SELECT 1 FROM claims WHERE schedule_id = ? AND day = ? AND at = ?"
  return db:first(sql, schedule, Plan.day_of(slot), slot.at) ~= nil
end

---@param db djlua.Sqlite
---@param schedule integer
---@param slot djlua.Slot
---@return boolean # Whether any slot of that one's day has been claimed.
function due.has_day(db, schedule, slot)
  return db:first("SELECT 1 FROM claims WHERE schedule_id = ? AND day = ? LIMIT 1", schedule, Plan.day_of(slot)) ~= nil
end

---@param plan djlua.SchedulePlan
---@param after number
---@param now number
---@return djlua.Slot[] latest
---@return djlua.Skipped? earlier
---@return integer? next_at
local function slots_until(plan, after, now)
  local latest, earlier = {}, nil
  for slot in plan.timetable:after(after) do
    if slot.at > now then return latest, earlier, slot.at end
    table.insert(latest, slot)
    if #latest > MOST_WAITING then earlier = with_slot(earlier, table.remove(latest, 1)) end
  end
  return latest, earlier, nil
end

---@param db djlua.Sqlite
---@param row table
---@return fun(is_missed: boolean, is_latest: boolean): string? # Why it is skipped.
local function judge_of(db, row)
  local is_streaming, is_busy = launches.is_streaming(row.job_id), queue.has_job(db, row.job_id)
  local sql = "SELECT count(*) AS count FROM launches WHERE job_id = ? AND state = 'queued' AND origin = 'schedule'"
  local waiting = db:first(sql, row.job_id).count
  return function(is_missed, is_latest)
    if is_missed and (row.missed == "skip" or row.missed == "latest" and not is_latest) then return "missed" end
    if is_streaming or is_busy and row.overlap == "skip" then return "overlap" end
    waiting = waiting + 1
    return waiting > MOST_WAITING and "backlog" or nil
  end
end

---@param db djlua.Sqlite
---@param row table
---@param plan djlua.SchedulePlan
---@param group djlua.Skipped
local function note_skipped(db, row, plan, group)
  local skipped = { state = "skipped", reason = group.reason or "missed", ended_at = store.now() }
  skipped.slots, skipped.last_slot = group.count, group.last.at
  db:insert("launches", tables.merge(queue.row_of(plan:launch_for(row, group.first)), skipped))
end

---@param row table
---@param now number
local function fire(row, now)
  local plan = Plan.of(row)
  -- A clock that has gone back is followed, or one that was wrong for a moment could silence the schedule for years.
  local seen_until = math.max(now, row.since)
  local slots, skipped, next_at = slots_until(plan, math.min(row.seen_until, seen_until), now)
  store.transaction(function(db)
    local sql = [[
      UPDATE schedules SET seen_until = ?, next_at = ?, problem = NULL
      WHERE id = ? AND seen_until = ? AND updated_at = ? AND NOT paused RETURNING id]]
    if not db:first(sql, seen_until, next_at, row.id, row.seen_until, row.updated_at) then return end
    local judge = judge_of(db, row)
    for i, slot in ipairs(slots) do
      local is_claimed = due.has_slot(db, row.id, slot)
      local reason = not is_claimed and judge(now - slot.at > ON_TIME_SECONDS, i == #slots) or nil
      if skipped and reason ~= (skipped.reason or "missed") then skipped = note_skipped(db, row, plan, skipped) end
      if reason then
        skipped = tables.merge(with_slot(skipped, slot), { reason = reason })
      elseif due.claim(db, row.id, slot) then
        queue.add(db, plan:launch_for(row, slot))
      end
    end
    if skipped then note_skipped(db, row, plan, skipped) end
  end)
end

---One schedule's trouble, such as a zone that the system no longer has, holds up no other.
---@param db djlua.Sqlite
---@param now number
function due.fire(db, now)
  local sql =
    "SELECT * FROM schedules WHERE NOT paused AND (next_at <= ?1 OR seen_until > max(?1, since)) ORDER BY next_at"
  for _, row in ipairs(db:all(sql, now)) do
    local ok, problem = xpcall(fire, fault.of, row, now)
    if not ok and tostring(problem) ~= row.problem then
      db:all("UPDATE schedules SET problem = ? WHERE id = ?", tostring(problem), row.id)
    end
  end
end

return due
