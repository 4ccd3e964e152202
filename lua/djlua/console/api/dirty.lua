local T = require "djlua.console.types"
local dirty = require "djlua.console.dirty"
local masking = require "djlua.history.masking"
local replays = require "djlua.console.dirty.replays"
local tables = require "djlua.tables"
local types = require "djlua.console.dirty.types"

local WHICH = { job = T.string { doc = "Its name." }, run = T.optional(T.string { doc = "By default, every run." }) }

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/dirty",
    name = "list_dirty_rows",
    role = "viewer",
    summary = "Lists dirty rows: the latest run's first, in the order of its input. A viewer gets them masked.",
    query = tables.merge(types.FILTER, {
      limit = T.integer { min = 1, max = 500, default = 50 },
      after = T.optional(T.string { max = 60, doc = "The `next` of the page before." }),
    }),
    reply = T.object {
      items = T.array(types.Row),
      next = T.optional(T.string()),
      is_masked = T.boolean(),
      index = types.Index,
    },
    handle = function(request) return dirty.list(request.query, not request:can "editor") end,
  },
  {
    method = "GET",
    path = "/api/dirty/counts",
    name = "count_dirty_rows",
    role = "viewer",
    summary = "Counts the dirty rows that a filter selects, in all and by job, run, step, rule, field, reason and day.",
    query = types.FILTER,
    reply = types.Counts,
    handle = function(request)
      local counts = dirty.count(request.query, not request:can "editor")
      return tables.merge(counts, { can_replay = replays.are_possible(request.query.job) })
    end,
  },
  {
    method = "GET",
    path = "/api/dirty/rows/{id}",
    name = "get_dirty_row",
    role = "viewer",
    summary = "Gives one dirty row, whole.",
    reply = types.Row,
    handle = function(request) return dirty.find(request.params.id, not request:can "editor") end,
  },
  {
    method = "GET",
    path = "/api/dirty/download",
    name = "download_dirty_rows",
    role = "editor",
    summary = "Gives all the dirty rows that a filter selects, as a file.",
    slow = true,
    query = tables.merge(types.FILTER, {
      format = T.enum({ "csv", "jsonl", "xlsx" }, { default = "csv" }),
      partial = T.boolean { default = false, doc = "Even if the index lacks some rows." },
    }),
    download = { dirty.MEDIA_TYPES.csv, dirty.MEDIA_TYPES.jsonl, dirty.MEDIA_TYPES.xlsx },
    handle = function(request)
      local query = request.query
      local download, count = dirty.download(query, query.format, query.partial)
      request:audit(
        "dirty.download",
        query.job,
        tables.merge(query, { rows = count, text = query.text and masking.stars(query.text) })
      )
      return download
    end,
  },
  {
    method = "POST",
    path = "/api/dirty/reread",
    name = "reread_dirty_rows",
    role = "editor",
    summary = "Has the jobs' own dirty tables read again, and the places that could not be read.",
    handle = function() dirty.reread() end,
  },
  {
    method = "POST",
    path = "/api/dirty/preview",
    name = "preview_replay",
    role = "editor",
    summary = "Says what a replay by the job's published version would do now, and changes nothing.",
    slow = true,
    body = T.object(WHICH),
    reply = types.Outcome,
    handle = function(request) return replays.preview(request.body) end,
  },
  {
    method = "POST",
    path = "/api/dirty/replays",
    name = "start_replay",
    role = "editor",
    summary = "Queues a replay by the job's published version. Each run's rows get that run's parameters.",
    body = T.object(tables.merge(WHICH, {
      version = T.optional(T.integer { doc = "That was previewed. It is refused if another is published by now." }),
    })),
    status = 202,
    reply = types.Replay,
    handle = replays.start,
  },
  {
    method = "GET",
    path = "/api/dirty/replays/{id}",
    name = "get_replay",
    role = "viewer",
    summary = "Gives a replay's state, and its outcome once it has ended.",
    params = { id = T.integer() },
    reply = types.Replay,
    handle = function(request) return replays.get(request.params.id) end,
  },
}
