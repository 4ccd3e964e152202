-- The results of a check: one for each finite run, and for an endless stream one for each day.
--
-- A stream judges all its rows since it started, so a check that has failed goes on failing in every period. Here it
-- fails only on a day when rows offended.
local figures = require "djlua.show.figures"

local verdicts = {}

---@class djlua.CheckVerdict
---@field runs integer Those of one day that were alike and came on end are one verdict, with the details of the last.
---@field counted_on integer
---@field status "passed"|"failed"|"skipped"
---@field judged number
---@field offending number
---@field period djlua.SkimmedPeriod That has its details: of a stream's day the last to fail, or else the last.
---@field position integer

---@param list djlua.CheckVerdict[] Of one check, oldest first.
---@param reading djlua.Reading Of a stream.
---@return djlua.CheckVerdict?
local function of_same_day(list, reading)
  for i = #list, 1, -1 do
    if list[i].counted_on < reading.day then return nil end
    if list[i].period.run == reading.period.run then return list[i] end
  end
  return nil
end

---@param list djlua.CheckVerdict[] Of one check, oldest first.
---@param reading djlua.Reading
---@param position integer Among its checks.
---@param status "passed"|"failed"|"skipped"
---@param judged number
---@param offending number
function verdicts.note(list, reading, position, status, judged, offending)
  local period = reading.period
  if period.is_endless and status == "failed" and offending == 0 then status = "passed" end
  local day, last = period.is_endless and of_same_day(list, reading), list[#list]
  local is_alike = last and last.counted_on == reading.counted_on and last.status == status
  if is_alike and not period.is_endless and not last.period.is_endless then
    last.runs, last.period, last.position = last.runs + 1, period, position
    return
  end
  if not day then
    list[#list + 1] = {
      counted_on = reading.counted_on --[[@as integer]],
      runs = 1,
      status = status,
      judged = judged,
      offending = offending,
      period = period,
      position = position,
    }
    return
  end
  day.judged, day.offending = day.judged + judged, day.offending + offending
  if status == "failed" or day.status ~= "failed" then
    day.status, day.period, day.position = status, period, position
  end
end

---@param skim djlua.Skim
---@param verdict djlua.CheckVerdict
---@return table # A check, as a run's summary has it.
function verdicts.in_full(skim, verdict)
  local check = skim:check(verdict.period, verdict.position)
  if not verdict.period.is_endless then return check end
  if verdict.status == "failed" then
    local counted = ("%s of the day's %s"):format(figures.count(verdict.offending), figures.of(verdict.judged, "row"))
    check.reason = ("%s offended; since the stream started, %s"):format(counted, check.reason or "it has failed")
  elseif verdict.status == "passed" then
    check.value, check.reason = check.status == "passed" and check.value or nil, nil
  end
  check.status, check.judged, check.offending = verdict.status, verdict.judged, verdict.offending
  return check
end

return verdicts
