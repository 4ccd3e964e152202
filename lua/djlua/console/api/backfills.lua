local T = require "djlua.console.types"
local backfills = require "djlua.console.schedules.backfills"
local tables = require "djlua.tables"
local types = require "djlua.console.schedules.types"

local ID = { id = T.integer() }
local ON_FAILURE = { "stop", "continue" }

local Terms = T.object {
  schedule = T.integer(),
  from = T.date { doc = "The first business date." },
  to = T.date { doc = "The last." },
  rerun = T.boolean {
    default = false,
    doc = "Also the slots that have run. A target that appends gets their rows again.",
  },
  on_failure = T.enum(ON_FAILURE, { default = "stop" }),
}

local Backfill = T.named(
  "Backfill",
  T.object {
    id = T.integer(),
    job_id = T.integer(),
    job = T.string(),
    schedule = T.nullable(T.integer()),
    from = T.date(),
    to = T.date(),
    on_failure = T.enum(ON_FAILURE),
    by = T.string(),
    created_at = T.time(),
    state = T.enum { "running", "ok", "failed", "cancelled" },
    total = T.integer(),
    counts = T.map(T.integer(), { doc = "Of its launches, by state." }),
  }
)

local Slot = T.object(tables.merge(types.SLOT, {
  standing = T.enum { "new", "done", "active", "future" },
  runs = T.boolean { doc = "Whether the backfill would run it." },
}))

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/backfills",
    name = "list_backfills",
    role = "viewer",
    summary = "Lists the backfills, the latest first.",
    query = T.paging { job = T.optional(T.integer()) },
    reply = T.page(Backfill),
    handle = function(request) return backfills.list(request.query) end,
  },
  {
    method = "POST",
    path = "/api/backfills",
    name = "create_backfill",
    role = "editor",
    summary = "Queues a schedule's slots for a range of business dates, in order.",
    body = Terms,
    status = 201,
    reply = Backfill,
    handle = function(request) return backfills.create(request, request.body) end,
  },
  {
    method = "POST",
    path = "/api/backfill-preview",
    name = "preview_backfill",
    role = "editor",
    summary = "Gives the slots of a backfill, and which of them it would run.",
    body = Terms,
    reply = T.object { slots = T.array(T.named("BackfillSlot", Slot)) },
    handle = function(request) return backfills.preview(request.body) end,
  },
  {
    method = "GET",
    path = "/api/backfills/{id}",
    name = "get_backfill",
    role = "viewer",
    summary = "Gives a backfill, and how far it is.",
    params = ID,
    reply = Backfill,
    handle = function(request) return backfills.get(request.params.id) end,
  },
  {
    method = "POST",
    path = "/api/backfills/{id}/cancel",
    name = "cancel_backfill",
    role = "editor",
    summary = "Cancels all of a backfill that has not ended.",
    params = ID,
    reply = Backfill,
    handle = function(request) return backfills.cancel(request, request.params.id) end,
  },
}
