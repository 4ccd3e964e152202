-- What a schedule says, apart from what it has done: its slots, and the parameters of each. They are worked out from
-- the slot alone, so a run that is late, caught up or backfilled gets what it would have got on time.
local Timetable = require "djlua.console.schedules.timetable"
local cron = require "djlua.console.schedules.cron"
local fault = require "djlua.fault"
local json = require "djlua.std.json"
local params = require "djlua.console.launches.params"
local refuse = require "djlua.console.refuse"
local system_dates = require "djlua.job.system_dates"
local tables = require "djlua.tables"
local time = require "djlua.std.time"

---@class djlua.DateParam
---@field name string
---@field offset integer
---@field unit "hours"|"days"|"months"
---@field format string

---@class djlua.ScheduleTimes
---@field cron string
---@field zone string
---@field dates djlua.DateParam[]
---@field params table<string, string>

---@class djlua.SchedulePlan
---@field timetable djlua.Timetable
---@field cron djlua.Cron
---@field private terms djlua.ScheduleTimes
---@field private business djlua.DateParam
local Plan = {}
Plan.__index = Plan

local DAY = Timetable.DAY

---@type djlua.DateParam
Plan.BUSINESS_DATE = { name = params.BUSINESS_DATE, offset = -1, unit = "days", format = "yyyy-MM-dd" }

-- For each unit, about how many days it has, and by how many that can be out.
local SPANS = { hours = { 1 / 24, 2 }, days = { 1, 0 }, months = { 365.25 / 12, 35 } }

---@param thrown any
---@return string
local function message_of(thrown)
  if fault.is(thrown) then return thrown.message end
  return (tostring(thrown):gsub("^.-:%d+: ", ""))
end

---@private
function Plan:check_dates()
  local is_taken = tables.merge(self.terms.params)
  for i, date in ipairs(self.terms.dates) do
    local field = ("dates[%d]"):format(i - 1)
    if is_taken[date.name] then refuse.invalid(field .. ".name", ('"%s" is given twice.'):format(date.name)) end
    is_taken[date.name] = true
    local ok, problem = pcall(self.date_text, self, date, self:slot_at(0))
    if not ok then refuse.invalid(field .. ".format", message_of(problem)) end
  end
  for _, name in ipairs(tables.names(is_taken)) do
    if name:find "^system%." then refuse.invalid("params", ('The schedule itself gives "%s".'):format(name)) end
  end
  if self.terms.params[params.BUSINESS_DATE] then
    refuse.invalid("params", "Every run would have the same bizDate. Make it a date parameter.")
  end
end

---Refuses terms that are wrong.
---@param terms djlua.ScheduleTimes
---@return djlua.SchedulePlan
function Plan.new(terms)
  local parsed, problem = cron.parse(terms.cron)
  if not parsed then return refuse(422, "cron_invalid", assert(problem), { field = "cron" }) end
  local ok, timetable = pcall(Timetable.new, parsed, terms.zone)
  if not ok then refuse(422, "zone_unknown", message_of(timetable), { field = "zone" }) end
  local self =
    setmetatable({ terms = terms, cron = parsed, timetable = timetable, business = Plan.BUSINESS_DATE }, Plan)
  for _, date in ipairs(terms.dates) do
    if date.name == params.BUSINESS_DATE then self.business = date end
  end
  self:check_dates()
  return self
end

---@param row table Of the table of schedules.
---@return djlua.SchedulePlan
function Plan.of(row)
  return Plan.new { cron = row.cron, zone = row.zone, dates = json.decode(row.dates), params = json.decode(row.params) }
end

---@return boolean # Whether no day has two slots, so that a day stands for its run whatever the hour.
function Plan:is_once_a_day() return #self.cron.hours == 1 and #self.cron.minutes == 1 end

---@param at number
---@return djlua.Slot # As if that were one.
function Plan:slot_at(at) return { at = math.floor(at), wall = self.timetable:wall(math.floor(at)) } end

---@param slot djlua.Slot
---@return integer # Since 1970.
function Plan.day_of(slot) return math.floor(slot.wall / DAY) end

---Hours elapse, and days and months are the calendar's.
---@private
---@param date djlua.DateParam
---@param slot djlua.Slot
---@return djlua.Time
function Plan:moment(date, slot)
  if date.unit == "hours" then return time.from_epoch(slot.at + date.offset * 3600, self.terms.zone) end
  return time.from_epoch(slot.wall):datetime():add { [date.unit] = date.offset }
end

---@private
---@param date djlua.DateParam
---@param slot djlua.Slot
---@return string
function Plan:date_text(date, slot) return self:moment(date, slot):format(date.format) end

---@param slot djlua.Slot
---@return string # As yyyy-MM-dd.
function Plan:business_date(slot) return self:moment(self.business, slot):format "yyyy-MM-dd" end

---@param slot djlua.Slot
---@return table<string, string> params
---@return string[] optional Those that the job need not read.
function Plan:params_of(slot)
  local wall = time.from_epoch(slot.wall)
  local dates = {
    [system_dates.BUSINESS_DAY] = self:business_date(slot):gsub("-", ""),
    [system_dates.RUN_DAY] = wall:format "yyyyMMdd",
    [system_dates.RUN_TIME] = wall:format "yyyyMMddHHmmss",
  }
  for _, date in ipairs(self.terms.dates) do
    dates[date.name] = self:date_text(date, slot)
  end
  return tables.merge(self.terms.params, dates), tables.names(dates)
end

---@param first string A business date.
---@param last string
---@param most integer
---@return djlua.Slot[] # In order; one more than `most`, if there are more.
function Plan:slots_for_dates(first, last, most)
  local length, margin = unpack(SPANS[self.business.unit])
  local shift, slots = math.floor(self.business.offset * length + 0.5), {}
  for day = time(first):epoch() / DAY - shift - margin, time(last):epoch() / DAY - shift + margin do
    for _, slot in ipairs(self.timetable:slots_of_day(day)) do
      local date = self:business_date(slot)
      slots[#slots + 1] = date >= first and date <= last and slot or nil
      if #slots > most then return slots end
    end
  end
  return slots
end

---@param row table Of the table of schedules.
---@param slot djlua.Slot
---@return djlua.LaunchSpec
function Plan:launch_for(row, slot)
  local given, optional = self:params_of(slot)
  return {
    kind = "run",
    job = row.job_id,
    params = given,
    flags = { optional = optional },
    by_admin = row.by_admin == 1,
    trigger = "schedule",
    schedule = row.id,
    slot = slot.at,
    day = Plan.day_of(slot),
  }
end

return Plan
