-- Decides which of the history's periods count, so that rows that were read twice are reported once.
-- docs/reports.md has these rules as a table.
local dates = require "djlua.report.dates"
local new_table = require "table.new"

local reruns = {}

local READ_TO_THE_END = { ok = true, blocked = true, withheld = true }

---@class djlua.Reading A period, as the report sees it.
---@field period djlua.SkimmedPeriod
---@field day integer On which it ran.
---@field counted_on integer? Unless its rows do not count.
---@field first djlua.Reading? The earliest that read the same rows to their end, if that is another.
---@field is_redone boolean? It did not succeed, but a later run on the same rows did.

---@param earlier djlua.Reading
---@param later djlua.Reading Of the same step, source and parameters.
---@return boolean
local function is_rerun(earlier, later)
  local a, b, is_same_day = earlier.period, later.period, earlier.day == later.day
  local source = a.source or ""
  local seems_same = a.read == b.read and a.source_stamp == b.source_stamp
  if a.status == "ok" and a.is_incremental then return false end
  if a.work and a.work ~= b.work then return is_same_day and seems_same end
  if dates.names_a_day(source:match "[^/]*$") then return true end
  -- A date elsewhere may be a constant, such as a cut-off.
  local is_dated, needed_redoing = dates.names_a_day(source .. "\n" .. a.run.params), a.status ~= "ok"
  -- A file that was written again may well have other rows; a query for one day has not.
  if is_same_day then return needed_redoing or seems_same or is_dated and not a.source_stamp end
  return is_dated and (needed_redoing or seems_same)
end

---@param reading djlua.Reading
---@return boolean
local function is_trial(reading) return reading.period.target == "blackhole:" end

---@class djlua.Lane The readings of one step, source and parameters.
---@field counted djlua.Reading? The latest that counts.
---@field unfinished djlua.Reading[]?

---@param lane djlua.Lane
---@param reading djlua.Reading That reached the end of its input.
local function count(lane, reading)
  local earlier = lane.counted
  if earlier and is_rerun(earlier, reading) then
    reading.first = earlier.first or earlier
    if is_trial(reading) and not is_trial(earlier) then return end
    reading.counted_on, earlier.counted_on = earlier.counted_on, nil
  else
    reading.counted_on = reading.day
  end
  lane.counted = reading
end

---@param lane djlua.Lane
---@param reading djlua.Reading That succeeded.
local function settle(lane, reading)
  if not lane.unfinished then return end
  local left = {}
  for _, earlier in ipairs(lane.unfinished) do
    earlier.is_redone = is_rerun(earlier, reading) and (is_trial(earlier) or not is_trial(reading))
    if not earlier.is_redone and earlier.day == reading.day then left[#left + 1] = earlier end
  end
  lane.unfinished = left
end

---@param periods djlua.SkimmedPeriod[] Oldest first.
---@param calendar djlua.Calendar
---@return djlua.Reading[]
function reruns.sort_out(periods, calendar)
  local lanes, readings = new_table(0, #periods), new_table(#periods, 0)
  for i, period in ipairs(periods) do
    local run, reading = period.run, { period = period, day = calendar:day_of(period.started), counted_on = nil }
    readings[i] = reading
    if period.is_endless then
      reading.counted_on = reading.day
    elseif run.command ~= "replay" then
      local key = run.job .. "\0" .. (period.step or "") .. "\0" .. (period.source or "") .. "\0" .. run.params
      local lane = lanes[key] or { counted = nil }
      lanes[key] = lane
      if READ_TO_THE_END[period.status] then count(lane, reading) end
      if period.status ~= "ok" then
        lane.unfinished = lane.unfinished or {}
        table.insert(lane.unfinished, reading)
      else
        settle(lane, reading)
      end
    end
  end
  return readings
end

return reruns
