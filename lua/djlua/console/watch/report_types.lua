-- The report, in the API. Its keys are those of `djlua report --json`, but it has no samples, and a trend is lists.
local T = require "djlua.console.types"
local phrases = require "djlua.report.phrases"
local run_types = require "djlua.console.watch.run_types"
local tables = require "djlua.tables"
local wording = require "djlua.report.wording"

local types = {}

local TEXT, COUNT, NAMES = T.optional(T.string()), T.integer(), T.array(T.string())
local SHARE, ANY_COUNT = T.optional(T.number { doc = "From 0 to 1." }), T.optional(COUNT)
local PLACE = { job = T.string(), step = TEXT }
local LEDGER = tables.merge(run_types.LEDGER, { rows = COUNT, pass_rate = SHARE })

---@param name string
---@param ... table<string, djlua.ApiType>
---@return djlua.ApiType
local function named(name, ...) return T.named(name, T.object(tables.merge(...))) end

local Trend = named("Trend", {
  count = T.array(COUNT, { doc = "For each of the report's `days`." }),
  of = T.array(COUNT),
  stands_out = T.array(COUNT, { doc = "Places among those days, from 0." }),
})

local Phrase = named("Phrase", {
  code = T.enum(phrases.codes()),
  rule = T.optional(T.object { name = T.string(), route = TEXT, fields = NAMES }),
  reason = T.optional(T.enum { "new", "rare" }),
  times = T.optional(T.number()),
  usual = SHARE,
  day = T.optional(T.date()),
}, {
  rows = ANY_COUNT,
  of = ANY_COUNT,
  runs = ANY_COUNT,
  failed = ANY_COUNT,
  days = ANY_COUNT,
  least = ANY_COUNT,
  most = ANY_COUNT,
}, { with = TEXT, text = TEXT, value = TEXT, limit = TEXT, place = TEXT })

local Evidence = named("Evidence", {
  day = T.date(),
  run = T.string { doc = "Which has the samples." },
  attempt = COUNT,
  rows_to = TEXT,
  diagnosis = NAMES,
  reasons = T.optional(T.array(run_types.Reason)),
})

local Kind = T.named("FindingKind", T.enum(tables.names(wording.KINDS)))

types.Finding = named("ReportFinding", PLACE, {
  kind = Kind,
  severity = T.enum { "high", "low" },
  days = T.array(T.date()),
  title = T.string(),
  notes = NAMES,
  title_phrase = Phrase,
  note_phrases = T.array(Phrase),
  run = T.optional(T.string { doc = "One that shows it." }),
  rows = ANY_COUNT,
  is_unpublished = T.optional(T.boolean()),
  trend = T.optional(Trend),
  evidence = T.optional(Evidence),
})

types.Day = named("ReportDay", LEDGER, { day = T.date(), troubled_runs = COUNT, is_reported = T.boolean() })

local Source = named("ReportSource", PLACE, LEDGER, {
  source = T.string(),
  is_endless = T.optional(T.boolean()),
  runs = COUNT,
  usual_pass_rate = SHARE,
  trend = Trend,
})

local Rule = named("ReportRule", PLACE, {
  name = T.string(),
  route = TEXT,
  level = T.string(),
  fields = NAMES,
  rows = COUNT,
  rejected = COUNT,
  dirty = COUNT,
  share_of_rows = SHARE,
  share_of_dirty = SHARE,
  usual_share_of_rows = SHARE,
  news = T.optional(Kind),
  reasons = T.array(run_types.Reason),
  trend = Trend,
  latest = Evidence,
})

local Verdict = named("ReportVerdict", run_types.VERDICT, { day = T.date() })
local Check = named("ReportCheck", PLACE, {
  name = T.string(),
  kind = TEXT,
  level = TEXT,
  fields = NAMES,
  passed = COUNT,
  failed = COUNT,
  skipped = COUNT,
  latest = Verdict,
  latest_failure = T.optional(Verdict),
  trend = Trend,
})

local Join = named("ReportJoin", PLACE, {
  name = T.string(),
  type = T.string(),
  with = T.string(),
  rows = COUNT,
  unmatched = COUNT,
  match_rate = SHARE,
  usual_match_rate = SHARE,
  trend = Trend,
})

local TroubledRun = named("TroubledRun", PLACE, {
  run = T.string(),
  command = T.string(),
  day = T.date(),
  started = T.time(),
  status = run_types.Status,
  source = TEXT,
  error = TEXT,
  failed_checks = NAMES,
  is_redone = T.boolean(),
})

local Replay = named("ReportReplay", PLACE, {
  run = T.string(),
  started = T.time(),
  read = COUNT,
  recovered = COUNT,
  dropped = COUNT,
  dirty = COUNT,
})

types.Report = named("Report", {
  since = T.date(),
  ["until"] = T.date(),
  zone = T.string(),
  job = TEXT,
  made = T.time(),
  notice = TEXT,
  totals = T.object(tables.merge(LEDGER, { runs = COUNT, reruns = COUNT, days_compared = COUNT })),
  findings = T.array(types.Finding),
  days = T.array(types.Day),
  sources = T.array(Source),
  rules = T.array(Rule),
  checks = T.array(Check),
  joins = T.array(Join),
  troubled_runs = T.array(TroubledRun),
  replays = T.array(Replay),
})

return types
