local T = require "djlua.console.types"
local runs = require "djlua.console.watch.runs"
local types = require "djlua.console.watch.run_types"

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/runs",
    name = "list_runs",
    role = "viewer",
    summary = "Lists the runs in the history, those of the command line too, the latest first.",
    query = T.paging {
      job = types.JobName,
      status = T.optional(types.Status),
      since = T.optional(T.date { doc = "The first day on which they started." }),
      ["until"] = T.optional(T.date { doc = "The last, which is included." }),
      zone = types.Zone,
    },
    reply = T.page(types.Run),
    handle = function(request) return runs.list(request.query) end,
  },
  {
    method = "GET",
    path = "/api/runs/{run}",
    name = "get_run",
    role = "viewer",
    summary = "Gives a run with its steps, rules, masked samples, checks and joins.",
    query = { attempt = T.optional(T.integer { min = 1, doc = "By default the latest." }) },
    reply = types.RunInFull,
    handle = function(request) return runs.get(request.params.run, request.query.attempt) end,
  },
  {
    method = "GET",
    path = "/api/history/jobs",
    name = "list_history_jobs",
    role = "viewer",
    summary = "Lists the names of the jobs that have run, with the ids of those that the console has.",
    query = T.paging(),
    reply = T.page(T.object { name = T.string(), id = T.optional(T.integer()) }),
    handle = function(request) return runs.jobs(request.query) end,
  },
}
