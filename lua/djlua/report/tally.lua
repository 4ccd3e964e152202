-- Adds up the periods that count, by day, for each source, rule, reason, check and join.
local dates = require "djlua.report.dates"
local digest = require "djlua.history.digest"
local new_table = require "table.new"
local tables = require "djlua.tables"
local verdicts = require "djlua.report.verdicts"

local tally = {}

local RULE_DAILIES =
  { "dirty", "unlisted", "most_dirty", "most_rejected", "telling", "telling_position", "telling_rank" }
local DIAGNOSED = 2 ^ 50 -- outranks any count

---@class djlua.Track: djlua.Series
---@field job string
---@field step string?
---@field latest any What names it: see `Skim:kind`.
---@field entries any[] Oldest first: readings for a step or a source, and verdicts for a check.
---@field name string? Of a source or a join's other side, without its date.
---@field first_seen djlua.Reading?
---@field last_seen djlua.Reading?
---@field namesake djlua.Track? The next in its step that is called the same.

---@class djlua.StepTrack: djlua.Track
---@field known table<string, table<string|integer, djlua.Track>> Its other tracks: by list, and then by key or by kind.

---@class djlua.RuleTrack: djlua.Track
---@field dirty djlua.Daily
---@field unlisted djlua.Daily The most rows that a reason which the history left out can have had.
---@field most_dirty djlua.Daily In any one period,
---@field most_rejected djlua.Daily and likewise.
---@field telling table<integer, djlua.Reading> By day: that with the most rejects, preferring a diagnosis.
---@field telling_position djlua.Daily Of the rule in that.
---@field telling_rank djlua.Daily
---@field kinds table<integer, djlua.Daily> The rows of each reason, by the id of its kind.
---@field kind_ids integer[] In the order that they came.

---@class djlua.ReportTally
---@field skim djlua.Skim
---@field calendar djlua.Calendar
---@field steps djlua.StepTrack[]
---@field sources djlua.Track[]
---@field rules djlua.RuleTrack[]
---@field checks djlua.Track[]
---@field joins djlua.Track[]

---@param daily djlua.Daily
---@param day integer
---@param amount number
local function add(daily, day, amount) daily[day] = (daily[day] or 0) + amount end

---@param self djlua.ReportTally
---@param list string Which gains it.
---@param place { job: string, step: string? }
---@return any
local function new_track(self, list, place)
  local tracks, calendar = self[list], self.calendar
  local track = { job = place.job, step = place.step, counts = calendar:daily(), rows = calendar:daily(), entries = {} }
  tracks[#tracks + 1] = track
  return track
end

---What a kind has in common with itself after an edit, or on another day.
local KEYS = {
  rules = function(rule) return table.concat({ rule.name, rule.route or "", unpack(rule.fields) }, "\0") end,
  checks = function(check) return table.concat({ check.name, unpack(check.fields) }, "\0") end,
  joins = function(join) return join.name .. "\0" .. dates.blank(join.with or "") end,
}

---Namesakes in one step are told apart by their order.
---@param self djlua.ReportTally
---@param list "rules"|"checks"|"joins"
---@param step djlua.StepTrack
---@param id integer Of its kind.
---@param reading djlua.Reading
---@return any
local function track_of(self, list, step, id, reading)
  local known, kind = step.known[list], self.skim:kind(id) ---@type any, any
  local track = known[id]
  if not track then
    local key = KEYS[list](kind)
    track = known[key] or new_track(self, list, step)
    known[key], known[id] = track, track
  end
  while track.last_seen == reading do
    track.namesake = track.namesake or new_track(self, list, step)
    track = track.namesake
  end
  track.first_seen, track.last_seen, track.latest = track.first_seen or reading, reading, kind
  return track
end

---@param self djlua.ReportTally
---@param track djlua.RuleTrack
---@param day integer
---@param numbers any A digest.
---@param at integer Where the rule is in it.
---@return number unlisted
local function note_reasons(self, track, day, numbers, at)
  local unlisted, smallest, kinds = numbers[at + 1], math.huge, track.kinds
  for place = at + 5, at + 3 + 2 * numbers[at + 4], 2 do
    local id, rows = numbers[place], numbers[place + 1]
    if not kinds[id] then
      kinds[id], track.kind_ids[#track.kind_ids + 1] = self.calendar:daily(), id
    end
    add(kinds[id], day, rows)
    unlisted, smallest = unlisted - rows, math.min(smallest, rows)
  end
  return math.max(0, math.min(unlisted, smallest))
end

---@param self djlua.ReportTally
---@param step djlua.StepTrack
---@param reading djlua.Reading
---@param numbers any Its digest.
---@return integer at Where the checks are.
local function note_rules(self, step, reading, numbers)
  local day = reading.counted_on --[[@as integer]]
  local at = 1
  for position = 1, numbers[0] do
    local track, rejected = track_of(self, "rules", step, numbers[at], reading), numbers[at + 1]
    if not track.kinds then
      track.rows, track.kinds, track.kind_ids = step.rows, {}, {}
      for _, name in ipairs(RULE_DAILIES) do
        track[name] = self.calendar:daily()
      end
    end
    local dirty, rank = numbers[at + 2], rejected + numbers[at + 3] * DIAGNOSED
    add(track.counts, day, rejected)
    add(track.dirty, day, dirty)
    add(track.unlisted, day, note_reasons(self, track, day, numbers, at))
    track.most_dirty[day] = math.max(track.most_dirty[day] or 0, dirty)
    track.most_rejected[day] = math.max(track.most_rejected[day] or 0, rejected)
    if rank > (track.telling_rank[day] or -1) then
      track.telling[day], track.telling_position[day], track.telling_rank[day] = reading, position, rank
    end
    at = at + 5 + 2 * numbers[at + 4]
  end
  return at
end

---@param self djlua.ReportTally
---@param step djlua.StepTrack
---@param reading djlua.Reading
local function note_digest(self, step, reading)
  local day = reading.counted_on --[[@as integer]]
  local numbers = digest.read(reading.period.digest)
  local at = note_rules(self, step, reading, numbers)
  for position = 1, numbers[at] do
    local track, status = track_of(self, "checks", step, numbers[at + 1], reading), digest.STATUSES[numbers[at + 2]]
    verdicts.note(track.entries, reading, position, status, numbers[at + 3], numbers[at + 4])
    at = at + 4
  end
  for _ = 1, numbers[at + 1] do
    local track = track_of(self, "joins", step, numbers[at + 2], reading)
    add(track.rows, day, numbers[at + 3])
    add(track.counts, day, numbers[at + 3] - numbers[at + 4])
    at = at + 3
  end
end

---A step at a time, so that its tracks stay in the processor's cache. They are still listed as they came.
---@param self djlua.ReportTally
---@param readings djlua.Reading[]
local function note_digests(self, readings)
  for _, step in ipairs(self.steps) do
    for _, reading in ipairs(step.entries) do
      note_digest(self, step, reading)
    end
  end
  local places = new_table(0, #readings)
  for place, reading in ipairs(readings) do
    places[reading] = place
  end
  for list in pairs(KEYS) do
    tables.sort_down(self[list], function(track) return -places[track.first_seen] end)
  end
end

---@param track djlua.Track
---@param reading djlua.Reading
local function note_ledger(track, reading)
  local period, day = reading.period, reading.counted_on --[[@as integer]]
  track.entries[#track.entries + 1] = reading
  add(track.counts, day, period.dirty)
  add(track.rows, day, period.read + period.added)
end

---@param readings djlua.Reading[]
---@param skim djlua.Skim
---@param calendar djlua.Calendar
---@return djlua.ReportTally
function tally.of(readings, skim, calendar)
  local self = { skim = skim, calendar = calendar, steps = {}, sources = {}, rules = {}, checks = {}, joins = {} }
  local steps = {}
  for _, reading in ipairs(readings) do
    if reading.counted_on then
      local period = reading.period
      local key, name = period.run.job .. "\0" .. (period.step or ""), dates.blank(period.source or "")
      local step = steps[key] or new_track(self, "steps", { job = period.run.job, step = period.step })
      steps[key], step.known = step, step.known or { sources = {}, rules = {}, checks = {}, joins = {} }
      local source = step.known.sources[name] or new_track(self, "sources", step)
      step.known.sources[name], source.name = source, name
      note_ledger(step, reading)
      note_ledger(source, reading)
    end
  end
  note_digests(self, readings)
  for _, track in ipairs(self.checks) do
    for _, verdict in ipairs(track.entries) do
      add(track.counts, verdict.counted_on, verdict.status == "failed" and verdict.runs or 0)
      add(track.rows, verdict.counted_on, verdict.status == "skipped" and 0 or verdict.runs)
    end
  end
  for _, track in ipairs(self.joins) do
    track.name = dates.blank(track.latest.with or "")
  end
  return self
end

---@param daily djlua.Daily
---@param first integer
---@param last integer
---@return number
function tally.sum(daily, first, last)
  local sum = 0
  for day = first, last do
    sum = sum + (daily[day] or 0)
  end
  return sum
end

---@param track djlua.Track
---@param first integer
---@param last integer
---@return any[]
function tally.entries(track, first, last)
  local found = {}
  for _, entry in ipairs(track.entries) do
    if entry.counted_on >= first and entry.counted_on <= last then found[#found + 1] = entry end
  end
  return found
end

return tally
