-- Runs, in the API. Their keys are those of `djlua runs --json`.
local T = require "djlua.console.types"
local tables = require "djlua.tables"

local types = {}

local TEXT, COUNT, NAMES = T.optional(T.string()), T.integer(), T.array(T.string())
local FLAG = T.optional(T.boolean())

types.LEDGER = { read = COUNT, added = COUNT, written = COUNT, dirty = COUNT, dropped = COUNT }
types.Status = T.named("RunStatus", T.enum { "running", "ok", "blocked", "failed", "killed" })
types.Zone = T.optional(T.string { min = 1, max = 64, doc = "Whose midnight ends a day. By default the server's." })
types.JobName = T.optional(T.string { min = 1, doc = "A job's name." })

types.Reason = T.named(
  "RejectReason",
  T.object {
    field = TEXT,
    reason = T.string(),
    shape = TEXT,
    rows = T.integer { doc = "Estimated, where a rule rejects over 100 rows in a run." },
    news = T.optional(T.enum { "new", "surge" }),
  }
)

local Sample = T.named(
  "MaskedSample",
  T.object {
    field = TEXT,
    reason = T.string(),
    source = TEXT,
    row = T.optional(T.array(T.object { name = T.string(), value = TEXT, is_masked = FLAG })),
    text = TEXT,
  }
)

local Rule = T.named(
  "RunRule",
  T.object {
    name = T.string(),
    route = TEXT,
    level = T.string(),
    fields = NAMES,
    rejected = COUNT,
    dirty = COUNT,
    dropped = COUNT,
    changed = COUNT,
    seconds = T.number(),
    diagnosis = TEXT,
    reasons = T.optional(T.array(types.Reason)),
    samples = T.optional(T.array(Sample)),
  }
)

types.VERDICT = {
  status = T.enum { "passed", "failed", "skipped" },
  judged = T.optional(COUNT),
  offending = T.optional(COUNT),
  value = TEXT,
  limit = TEXT,
  reason = TEXT,
  rows_to = TEXT,
}
local Check = T.named(
  "RunCheck",
  T.object(tables.merge(types.VERDICT, { name = T.string(), kind = TEXT, level = TEXT, fields = NAMES }))
)

local Join = T.named(
  "RunJoin",
  T.object {
    name = T.string(),
    type = T.string(),
    with = TEXT,
    left_rows = COUNT,
    left_matched = COUNT,
    right_rows = COUNT,
    right_matched = COUNT,
    ambiguous = COUNT,
  }
)

local Step = T.named(
  "RunStep",
  T.object(tables.merge(types.LEDGER, {
    name = TEXT,
    status = T.enum(tables.joined(types.Status.choices, { "waiting", "skipped", "done_earlier", "held", "withheld" })),
    error = TEXT,
    tries = COUNT,
    seconds = T.optional(T.number()),
    source = TEXT,
    target = TEXT,
    dirty_to = TEXT,
    is_endless = FLAG,
    resumed = COUNT,
    rules = T.array(Rule),
    checks = T.array(Check),
    joins = T.array(Join),
  }))
)

local Launch = T.object({
  id = T.integer(),
  kind = T.string(),
  state = T.string(),
  trigger = T.string(),
  by = TEXT,
  cancelled_by = TEXT,
  version = T.optional(T.integer()),
}, { doc = "Unless it was run from the command line." })

local RUN = tables.merge(types.LEDGER, {
  run = T.string(),
  attempt = COUNT,
  job = T.string(),
  job_id = T.optional(T.integer { doc = "If the console has a job of that name." }),
  command = T.string(),
  status = types.Status,
  error = TEXT,
  started = T.time(),
  seconds = T.number(),
  resumed = COUNT,
  params = T.map(T.string()),
  launch = T.optional(Launch),
})

types.Run = T.named("Run", T.object(RUN))
types.RunInFull = T.named(
  "RunInFull",
  T.object(tables.merge(RUN, {
    script = TEXT,
    host = T.string(),
    warnings = NAMES,
    attempts = T.array(T.object { attempt = COUNT, status = types.Status, started = T.time() }),
    steps = T.array(Step),
  }))
)

return types
