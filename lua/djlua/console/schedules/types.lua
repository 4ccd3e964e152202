local T = require "djlua.console.types"
local launch_types = require "djlua.console.launches.types"
local tables = require "djlua.tables"

local types = {}

local DateParam = T.named(
  "DateParam",
  T.object {
    name = T.string { min = 1, max = 64 },
    offset = T.integer { min = -1000, max = 1000, doc = "From the slot." },
    unit = T.enum { "hours", "days", "months" },
    format = T.string { min = 1, max = 64, doc = "Such as yyyy-MM-dd." },
  }
)
local MISSED, OVERLAP = { "all", "latest", "skip" }, { "queue", "skip" }

types.TIMES = {
  cron = T.string { max = 400, doc = "Five fields, or one such as @daily." },
  zone = T.string { min = 1, max = 64, pattern = "^[\\w/+:-]+$", doc = "Such as Asia/Shanghai." },
  dates = T.optional(T.array(DateParam, { max = 10, doc = "Without it, bizDate is the day before the slot." })),
  params = T.optional(launch_types.Params),
}

types.TERMS = tables.merge(types.TIMES, {
  missed = T.enum(MISSED, { default = "all", doc = "Which of the slots to run that came while the console was down." }),
  overlap = T.enum(OVERLAP, { default = "queue", doc = "What becomes of a slot that finds the job busy." }),
})

types.Fields = T.named(
  "CronFields",
  T.object {
    minutes = T.array(T.integer()),
    hours = T.array(T.integer()),
    days = T.array(T.integer()),
    months = T.array(T.integer()),
    weekdays = T.array(T.integer { doc = "Sunday is 0." }),
    either_day = T.boolean { doc = "A day need match only one of days and weekdays." },
  }
)

types.SLOT = {
  at = T.time(),
  local_time = T.string { doc = "On the zone's clocks, with its offset." },
  moved_from = T.nullable(T.string { doc = "The time that was named, if the clocks skip it." }),
  business_date = T.date(),
  params = T.map(T.string()),
}

types.Schedule = T.named(
  "Schedule",
  T.object {
    id = T.integer(),
    job_id = T.integer(),
    job = T.string(),
    cron = T.string(),
    fields = types.Fields,
    zone = T.string(),
    dates = T.array(DateParam),
    params = T.map(T.string()),
    missed = T.enum(MISSED),
    overlap = T.enum(OVERLAP),
    paused = T.boolean(),
    next_at = T.nullable(T.time()),
    last = T.nullable(launch_types.Launch),
    problem = T.nullable(T.string { doc = "Why its slots cannot be worked out." }),
    updated_by = T.string(),
    updated_at = T.time(),
  }
)

return types
