-- The home page: what needs attention, what is running and what is next.
local launches = require "djlua.console.launches"
local reports = require "djlua.console.watch.reports"
local runs = require "djlua.console.watch.runs"
local schedules = require "djlua.console.schedules"
local store = require "djlua.console.store"
local streams = require "djlua.console.streams"
local tables = require "djlua.tables"

local overview = {}

local DAYS_LOOKED_AT, MOST_LISTED = 7, 8
local IS_DOWN = { failed = true, retrying = true, stopped = true }

local APPROVALS = [[
  SELECT a.id, job_id, name AS job, version, requested_by, requested_at
  FROM job_approvals a JOIN jobs ON jobs.id = job_id WHERE state = 'pending' ORDER BY a.id]]
local FIRST_STEPS = [[
  SELECT EXISTS (SELECT 1 FROM datasources) AS has_datasource, EXISTS (SELECT 1 FROM jobs) AS has_job,
         EXISTS (SELECT 1 FROM job_publications) AS has_published]]

---What left data unpublished stays until a rerun succeeds. The rest is of today or yesterday.
---@param model djlua.ReportModel
---@param told table<string, boolean> The runs of streams that are listed apart.
---@return djlua.ReportFinding[]
local function pressing(model, told)
  local found, yesterday = {}, model.days[#model.days - 1].day
  for _, finding in ipairs(model.findings) do
    local is_recent = finding.is_unpublished or finding.days[#finding.days] >= yesterday
    local is_told = told[finding.run] and finding.title_phrase.code:find "^runs_"
    if is_recent and not is_told then found[#found + 1] = finding end
  end
  return found
end

---@return table[] down
---@return table<string, boolean> runs Their last ones.
local function stopped_streams()
  local down, last_runs = {}, {}
  for _, stream in ipairs(streams.list({ limit = -1, offset = 0 }).items) do
    if IS_DOWN[stream.state] then
      local launch = stream.launch or {}
      down[#down + 1] = tables.merge(stream, { error = launch.error, by = launch.cancelled_by, at = launch.ended_at })
      last_runs[launch.run or ""] = true
    end
  end
  return down, last_runs
end

---@param zone string?
---@return table
function overview.get(zone)
  local db, model = store.db(), reports.model { days = DAYS_LOOKED_AT, zone = zone }
  local down, last_runs = stopped_streams()
  return {
    zone = model.zone,
    days = model.days,
    findings = pressing(model, last_runs),
    stopped_streams = down,
    approvals = db:all(APPROVALS),
    running = runs.list { status = "running", limit = MOST_LISTED, offset = 0 },
    queued = launches.list({ state = "queued", limit = 0, offset = 0 }).total,
    upcoming = schedules.upcoming(MOST_LISTED),
    first_steps = tables.merge(db:first(FIRST_STEPS), { has_run = runs.list({ limit = 0, offset = 0 }).total > 0 }),
  }
end

return overview
