-- The shapes of the dirty-row routes.
local T = require "djlua.console.types"
local refusals = require "djlua.console.dirty.refusals"

local types = {}

---@param doc string?
---@return djlua.ApiType
local function filter(doc) return T.optional(T.string { max = 1000, doc = doc }) end

types.FILTER = {
  job = filter "Its name.",
  run = filter(),
  step = filter "For a job without steps, the job's name.",
  rule = filter(),
  field = filter "The one at fault. Empty for the records that blame none.",
  reason = filter "Its numbers do not count.",
  day = T.optional(T.date { doc = "On which the row was first rejected." }),
  zone = filter "Of the days. The default is UTC.",
  text = T.optional(T.string { max = 200, doc = "A part of any one value, in any letter case. Not for a viewer." }),
}

types.Index = T.named(
  "DirtyIndex",
  T.object {
    state = T.enum(
      { "current", "indexing", "failed" },
      { doc = "Unless it is current, the answer may be out of date." }
    ),
    error = T.optional(T.string()),
    places_due = T.integer { doc = "The files and tables that are being read." },
    places_done = T.integer(),
    left_out = T.integer { doc = "The oldest rows, which the index has no room for." },
    problems = T.array(
      T.object { job = T.optional(T.string()), place = T.string(), message = T.optional(T.string()) },
      { doc = "Places that could not be read. Their rows are as they were last seen." }
    ),
  }
)

types.Row = T.named(
  "DirtyRow",
  T.object {
    id = T.string { doc = "It lasts until its file or table changes." },
    job = T.string(),
    run = T.string(),
    step = T.string(),
    rule = T.string(),
    field = T.optional(T.string()),
    reason = T.string(),
    source = T.optional(T.string()),
    position = T.optional(T.string()),
    node = T.optional(T.string()),
    time = T.optional(T.string { doc = "As the record has it, which is ISO 8601 in UTC." }),
    cells = T.array(T.object {
      name = T.string(),
      value = T.nullable(T.string()),
      is_nested = T.optional(T.boolean { doc = "The value is JSON." }),
      is_masked = T.optional(T.boolean()),
    }),
    text = T.optional(T.string { doc = "In place of the cells, if the record did not parse." }),
    is_bytes = T.optional(T.boolean { doc = "That text is base64." }),
    is_cut = T.optional(T.boolean { doc = "A list has only the start of long values, and of wide rows." }),
  }
)

local Facet = T.named(
  "DirtyFacet",
  T.object {
    items = T.array(T.object { value = T.string { doc = "To filter by." }, label = T.string(), count = T.integer() }),
    total = T.integer { doc = "How many values there are. At most 100 are listed." },
  }
)

types.Counts = T.named(
  "DirtyCounts",
  T.object {
    total = T.integer(),
    facets = T.object(
      { job = Facet, run = Facet, step = Facet, rule = Facet, field = Facet, reason = Facet, day = Facet },
      { doc = "Each is counted under all the filters but its own." }
    ),
    can_replay = T.boolean { doc = "The filter names a job that the console has published." },
    index = types.Index,
  }
)

types.Outcome = T.named(
  "ReplayOutcome",
  T.object {
    version = T.integer(),
    judged = T.integer(),
    passed = T.integer(),
    dropped = T.integer(),
    still_dirty = T.integer(),
    left = T.integer { doc = "The rows of the runs in refusals, which stay as they are." },
    parts = T.array(
      T.object {
        runs = T.array(T.string()),
        step = T.string(),
        params = T.map(T.string()),
        target = T.string(),
        judged = T.integer(),
        passed = T.integer(),
        dropped = T.integer(),
        still_dirty = T.integer(),
        rules = T.array(T.object { name = T.string(), count = T.integer() }, { doc = "That still reject any." }),
        warnings = T.array(T.string()),
      },
      { doc = "One for the runs of each step that had the same parameters." }
    ),
    refusals = T.array(T.object {
      run = T.string(),
      step = T.string(),
      count = T.integer(),
      code = T.enum(refusals.CODES),
      message = T.string(),
      detail = T.optional(T.string()),
    }),
  }
)

types.Replay = T.named(
  "Replay",
  T.object {
    id = T.integer { doc = "Of its launch." },
    job = T.string(),
    state = T.string { doc = "As its launch's." },
    error = T.optional(T.string()),
    outcome = T.optional(types.Outcome),
  }
)

return types
