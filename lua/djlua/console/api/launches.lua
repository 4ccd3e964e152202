local Log = require "djlua.console.launches.log"
local T = require "djlua.console.types"
local launches = require "djlua.console.launches"
local params = require "djlua.console.launches.params"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local types = require "djlua.console.launches.types"
local workplace = require "djlua.console.supervisor.workplace"

local ID = { id = T.integer() }

---@param request djlua.Request
---@param action string
---@param change fun(): table
---@return table launch
local function audited(request, action, change)
  return store.transaction(function()
    local launch = change()
    request:audit("launch." .. action, launch.job, { launch = launch.id })
    return launch
  end)
end

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/launches",
    name = "list_launches",
    role = "viewer",
    summary = "Lists the runs that the console has queued, the latest first. Active ones come in their turn.",
    query = T.paging {
      job = T.optional(T.integer()),
      state = T.optional(T.enum(tables.joined(types.STATES, { "active", "ended" }))),
      kind = T.optional(types.Kind),
      run = T.optional(T.string()),
      schedule = T.optional(T.integer()),
      backfill = T.optional(T.integer()),
    },
    reply = T.page(types.Launch),
    handle = function(request) return launches.list(request.query) end,
  },
  {
    method = "POST",
    path = "/api/launches",
    name = "run_job",
    role = "editor",
    summary = "Queues a run of a job's published version.",
    body = T.object {
      job = T.integer(),
      params = T.optional(types.Params),
      step = T.optional(T.string { min = 1, max = 200, doc = "Only this step." }),
      resume = T.optional(T.boolean { doc = "Only the steps that the last run left unfinished." }),
      restart = T.optional(T.boolean { doc = "Afresh, though an unfinished run has committed rows." }),
    },
    status = 201,
    reply = types.Launch,
    handle = function(request)
      local body = request.body
      local optional = { params.BUSINESS_DATE, "system.biz.date", "system.biz.curdate" }
      return audited(
        request,
        "create",
        function()
          return launches.enqueue {
            kind = "run",
            job = body.job,
            params = params.with_business_day(body.params or {}),
            flags = { step = body.step, resume = body.resume, restart = body.restart, optional = optional },
            by = request.user.name,
            by_admin = request:can "admin",
          }
        end
      )
    end,
  },
  {
    method = "GET",
    path = "/api/launches/{id}",
    name = "get_launch",
    role = "viewer",
    summary = "Gives a launch, with its progress.",
    params = ID,
    reply = types.Launch,
    handle = function(request) return launches.need(request.params.id) end,
  },
  {
    method = "GET",
    path = "/api/launches/{id}/log",
    name = "get_launch_log",
    role = "editor",
    summary = "Gives lines of a launch's log, which may quote rows.",
    params = ID,
    query = { from = T.optional(T.integer { min = 0, doc = "0, or an earlier next. Without it, the last lines." }) },
    reply = T.object {
      lines = T.array(T.named("LogLine", T.object { time = T.time(), text = T.string() })),
      next = T.integer(),
      has_gap = T.boolean { doc = "Lines before these were left out." },
      has_more = T.boolean(),
    },
    handle = function(request) return Log.read(launches.need(request.params.id).id, request.query.from) end,
  },
  {
    method = "GET",
    path = "/api/launches/{id}/log.txt",
    name = "download_launch_log",
    role = "editor",
    summary = "Gives all that is kept of a launch's log.",
    params = ID,
    download = "text/plain",
    handle = function(request)
      local id = launches.need(request.params.id).id
      return { text = Log.text(id), name = ("launch-%d.txt"):format(id) }
    end,
  },
  {
    method = "POST",
    path = "/api/launches/{id}/cancel",
    name = "cancel_launch",
    role = "editor",
    summary = "Takes a launch off the queue, or stops it as Ctrl-C would. One that does not obey is killed.",
    params = ID,
    query = { force = T.optional(T.boolean { doc = "Kills it at once." }) },
    reply = types.Launch,
    handle = function(request)
      local id, by = request.params.id, request.user.name
      return audited(request, "cancel", function() return launches.cancel(id, by, request.query.force) end)
    end,
  },
  {
    method = "POST",
    path = "/api/launches/{id}/rerun",
    name = "rerun_launch",
    role = "editor",
    summary = "Queues a run with the parameters of one that has ended. If that was left unfinished, it resumes.",
    params = ID,
    status = 201,
    reply = types.Launch,
    handle = function(request)
      return audited(request, "rerun", function() return launches.repeat_one(request.params.id, request.user.name) end)
    end,
  },
  {
    method = "GET",
    path = "/api/queue",
    name = "get_queue",
    role = "viewer",
    summary = "Gives the limits that runs work within.",
    reply = T.object {
      max_runs = T.integer { doc = "At once. Streams are not counted." },
      threads = T.integer { doc = "For each run." },
      memory = T.integer { doc = "Bytes, for each run." },
    },
    handle = function() return workplace.get() end,
  },
}
