local T = require "djlua.console.types"
local reports = require "djlua.console.watch.reports"
local run_types = require "djlua.console.watch.run_types"
local types = require "djlua.console.watch.report_types"

local QUERY = {
  job = run_types.JobName,
  since = T.optional(T.date()),
  ["until"] = T.optional(T.date { doc = "The last day, which is included. By default today." }),
  days = T.optional(T.integer { min = 1, max = reports.MOST_DAYS }),
  zone = run_types.Zone,
}

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/report",
    name = "get_report",
    role = "viewer",
    summary = "Gives the quality report for some days: what was rejected, why, and whether that is new.",
    query = QUERY,
    reply = types.Report,
    handle = function(request) return reports.model(request.query) end,
  },
  {
    method = "GET",
    path = "/api/report/page",
    name = "download_report",
    role = "viewer",
    summary = "Gives the same as one HTML file, as `djlua report --html` writes it.",
    query = QUERY,
    download = "text/html",
    handle = function(request) return reports.page(request.query) end,
  },
}
