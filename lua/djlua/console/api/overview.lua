local T = require "djlua.console.types"
local overview = require "djlua.console.watch.overview"
local report_types = require "djlua.console.watch.report_types"
local run_types = require "djlua.console.watch.run_types"

local ID, NAME, TEXT, FLAG = T.integer(), T.string(), T.optional(T.string()), T.boolean()

local Overview = T.named(
  "Overview",
  T.object {
    zone = T.string(),
    days = T.array(report_types.Day, { doc = "The last 14, of which today is the last." }),
    findings = T.array(report_types.Finding, {
      doc = "Those of today and yesterday, and those of the last 7 days that left data unpublished.",
    }),
    stopped_streams = T.array(T.object {
      job_id = ID,
      job = NAME,
      state = T.enum { "failed", "retrying", "stopped" },
      at = T.optional(T.time()),
      by = TEXT,
      error = TEXT,
    }),
    approvals = T.array(
      T.object { id = ID, job_id = ID, job = NAME, version = T.integer(), requested_by = NAME, requested_at = T.time() }
    ),
    running = T.page(run_types.Run),
    queued = T.integer(),
    upcoming = T.array(T.object { id = ID, job_id = ID, job = NAME, at = T.time() }, { doc = "Schedules." }),
    first_steps = T.object { has_datasource = FLAG, has_job = FLAG, has_published = FLAG, has_run = FLAG },
  }
)

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/overview",
    name = "get_overview",
    role = "viewer",
    summary = "Says what needs attention, what is running and what is next.",
    query = { zone = run_types.Zone },
    reply = Overview,
    handle = function(request) return overview.get(request.query.zone) end,
  },
}
