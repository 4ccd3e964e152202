-- Finds the days on which a count stands out from the days before.
local novelty = { DAYS_COMPARED = 14 }

-- What began more than this long before a report's first day is no longer news.
local DAYS_NEW = 6
-- A surge is so many times the usual share or, once a week is known, the highest.
local TIMES_USUAL, TIMES_HIGHEST, WEEK = 3, 1.5, 7
-- It is also this many rows, and further from the usual than chance goes.
local FEWEST_IN_A_SURGE, DEVIATIONS = 10, 5
local MARGIN = 1.001 -- for rounding

---@alias djlua.Daily table<integer, number>

---@class djlua.Series
---@field counts djlua.Daily
---@field rows djlua.Daily That they are out of, for each day with rows.
---@field unseen djlua.Daily? The most that a day's count may have been, where it has none.
---@field fewest djlua.Daily? Below which a day's count is ignored.
---@field grain djlua.Daily? Where counts are estimates, the rows that one of the sample stands for.

---@class djlua.Usual
---@field share number The median, so that an earlier spike does not hide the next.
---@field highest number
---@field days integer
---@field is_absent boolean

---@class djlua.Spell Days in a row on which the count stood out, those without rows aside.
---@field days integer[]
---@field usual djlua.Usual Before the first.

---@param series djlua.Series
---@param day integer
---@return number? # Unless the day has no rows.
local function share_on(series, day)
  local rows = series.rows[day] or 0
  return rows > 0 and (series.counts[day] or series.unseen and series.unseen[day] or 0) / rows or nil
end

local shares = {} -- sorted by insertion as they come, since table.sort is not compiled

---@param series djlua.Series
---@param first integer
---@param last integer
---@return djlua.Usual?
local function usual_in(series, first, last)
  local count = 0
  for day = first, last do
    local share = share_on(series, day)
    if share then
      local place = count
      while place > 0 and shares[place] > share do
        shares[place + 1], place = shares[place], place - 1
      end
      shares[place + 1], count = share, count + 1
    end
  end
  if count == 0 then return nil end
  local median = (shares[math.floor((count + 1) / 2)] + shares[math.floor(count / 2) + 1]) / 2
  return { share = median, highest = shares[count], days = count, is_absent = shares[count] == 0 }
end

---@param series djlua.Series
---@param day integer
---@return djlua.Usual? # Unless no day before it has rows.
function novelty.usual_before(series, day) return usual_in(series, day - novelty.DAYS_COMPARED, day - 1) end

---@param series djlua.Series
---@param day integer
---@return boolean
local function is_enough(series, day)
  local fewest = series.fewest and series.fewest[day] or 1
  return (series.counts[day] or 0) >= fewest
end

---@param series djlua.Series
---@param day integer
---@param usual djlua.Usual?
---@return boolean
local function stands_out(series, day, usual)
  if not usual or not is_enough(series, day) then return false end
  if usual.is_absent then return true end
  local rows, grain = series.rows[day], series.grain and series.grain[day] or 1
  local expected = usual.share * rows
  local far = math.min(TIMES_USUAL * expected, usual.days >= WEEK and TIMES_HIGHEST * usual.highest * rows or math.huge)
  return series.counts[day]
    >= math.max(far, FEWEST_IN_A_SURGE * grain, expected + DEVIATIONS * math.sqrt(expected * grain))
end

---Far quicker than the median, and rules out nearly every day.
---@param series djlua.Series
---@param day integer
---@return boolean # False only if it cannot.
local function may_stand_out(series, day)
  if not is_enough(series, day) then return false end
  local share, lowest, highest = series.counts[day] / series.rows[day], math.huge, 0
  for earlier = day - novelty.DAYS_COMPARED, day - 1 do
    local before = share_on(series, earlier)
    if before then
      lowest, highest = math.min(lowest, before), math.max(highest, before)
    end
  end
  return share * MARGIN >= math.min(TIMES_USUAL * lowest, TIMES_HIGHEST * highest)
end

---Whether the same day of the last two weeks was much like it.
---@param series djlua.Series
---@param day integer
---@return boolean
local function is_weekly(series, day)
  local before = math.min(share_on(series, day - WEEK) or 0, share_on(series, day - 2 * WEEK) or 0)
  return (share_on(series, day) or 0) < TIMES_HIGHEST * before
end

---A spell is measured against the days before it began, or a lasting fault would soon seem to have ended.
---@param series djlua.Series
---@param first integer
---@param last integer
---@return djlua.Spell[] # Those that are news on these days, oldest first.
function novelty.spells(series, first, last)
  local spells, current = {}, nil
  for day = first - novelty.DAYS_COMPARED, last do
    if (series.rows[day] or 0) > 0 then
      local goes_on = current and stands_out(series, day, current.usual)
      if current and goes_on and not stands_out(series, day, usual_in(series, current.days[1], day - 1)) then
        table.insert(current.days, day)
      else
        local usual = (goes_on or may_stand_out(series, day)) and novelty.usual_before(series, day) or nil
        local begins = goes_on or stands_out(series, day, usual) and not is_weekly(series, day)
        current = begins and usual and { days = { day }, usual = usual } or nil
        spells[#spells + 1] = current
      end
    end
  end
  local news = {}
  for _, spell in ipairs(spells) do
    if spell.days[1] >= first - DAYS_NEW and spell.days[#spell.days] >= first then news[#news + 1] = spell end
  end
  return news
end

---@param spells djlua.Spell[]
---@param first integer
---@param last integer
---@return djlua.Spell? # The first that has any of those days.
function novelty.overlapping(spells, first, last)
  for _, spell in ipairs(spells) do
    if spell.days[1] <= last and spell.days[#spell.days] >= first then return spell end
  end
  return nil
end

return novelty
