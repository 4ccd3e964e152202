-- The instants that a cron expression names in a zone.
--
-- One that names every hour follows real time: it has slots in both passes of a repeated hour, and none in a skipped
-- one. Any other follows the clocks: a repeated time is its first pass, and a skipped time is the moment of the jump.
-- Times of one day that meet there are one slot. A slot keeps the day that it was named for, though a jump may carry it
-- past midnight.
local ffi = require "ffi"
local C = require "djlua.c"
local fault = require "djlua.fault"
local tables = require "djlua.tables"
local time = require "djlua.std.time"

---@class djlua.Slot
---@field at integer Seconds since 1970.
---@field wall integer The time that was named, as seconds since 1970 on the zone's clocks.

---@class djlua.Timetable
---@field private cron djlua.Cron
---@field private zone any
local Timetable = { DAY = 86400 }
Timetable.__index = Timetable

local DAY = Timetable.DAY
-- The 29th of February falls on a given weekday at least this often.
local LONGEST_SILENCE = 41 * 366 * DAY

---@param cron djlua.Cron
---@param zone string
---@return djlua.Timetable # Raises a misuse if there is no such zone.
function Timetable.new(cron, zone)
  local found = ffi.new "const Zone *[1]"
  fault.call(nil, C.zone_find, zone, found)
  return setmetatable({ cron = cron, zone = found[0] }, Timetable)
end

---@private
---@param at number
---@return integer
function Timetable:offset(at) return C.zone_offset(self.zone, at) end

---@param at integer
---@return integer # What the clocks show then.
function Timetable:wall(at) return at + self:offset(at) end

---@private
---@param day integer Since 1970.
---@return boolean
function Timetable:has_day(day)
  local cron, date = self.cron, time.from_epoch(day * DAY)
  if not tables.find(cron.months, date.month) then return false end
  local by_month, by_week = tables.find(cron.days, date.day), tables.find(cron.weekdays, date.weekday % 7)
  return (cron.either_day and (by_month or by_week) or by_month and by_week) ~= nil
end

---@param a djlua.Slot
---@param b djlua.Slot
---@return boolean
local function is_earlier(a, b) return a.at < b.at or a.at == b.at and a.wall < b.wall end

---@param day integer Since 1970, on the zone's calendar.
---@return djlua.Slot[] # In order.
function Timetable:slots_of_day(day)
  local slots, is_hourly = {}, #self.cron.hours == 24
  for _, hour in ipairs(self:has_day(day) and self.cron.hours or {}) do
    for _, minute in ipairs(self.cron.minutes) do
      local wall = day * DAY + hour * 3600 + minute * 60
      local at = tonumber(C.zone_first_instant(self.zone, wall)) --[[@as integer]]
      if not is_hourly then
        if #slots == 0 or slots[#slots].at ~= at then slots[#slots + 1] = { at = at, wall = wall } end
      elseif self:wall(at) == wall then
        slots[#slots + 1] = { at = at, wall = wall }
        local again = wall - self:offset(at + DAY)
        if again > at and self:wall(again) == wall then slots[#slots + 1] = { at = again, wall = wall } end
      end
    end
  end
  table.sort(slots, is_earlier)
  return slots
end

---The slots that are later than an instant, in order.
---@param after number
---@return fun(): djlua.Slot?
function Timetable:after(after)
  local day, last, ready, taken, waiting = math.floor(after / DAY) - 2, after, {}, 0, {}
  return function()
    while taken == #ready and day * DAY - last < LONGEST_SILENCE do
      -- Clocks that go back over midnight mingle two days, so a slot waits until no later day can have an earlier one.
      local known = tables.joined(waiting, self:slots_of_day(day))
      table.sort(known, is_earlier)
      day, ready, taken, waiting = day + 1, {}, 0, {}
      for _, slot in ipairs(known) do
        if slot.at > after then table.insert(slot.at < (day - 1) * DAY and ready or waiting, slot) end
      end
    end
    if taken == #ready then return nil end
    taken = taken + 1
    last = ready[taken].at
    return ready[taken]
  end
end

return Timetable
