local T = require "djlua.console.types"
local data_sets = require "djlua.console.watch.data_sets"
local field_lineage = require "djlua.console.watch.field_lineage"

local ID, TEXT = { id = T.integer() }, T.optional(T.string())

local Passage = T.named(
  "LineagePassage",
  T.object {
    order = T.integer { doc = "Among all those of the job." },
    action = T.enum { "rule", "rename", "extract", "insert", "lookup", "join", "route", "step" },
    name = T.string { doc = "Of the rule or the step." },
    detail = T.optional(
      T.string { doc = "The new name, the path, the dictionary, the keys, the route or the target." }
    ),
    step = TEXT,
    doubt = T.optional(T.string { doc = "What cannot be known of it." }),
  }
)

local Thread = T.object({ source = TEXT, field = TEXT, through = T.array(Passage) }, {
  doc = "One place that a value comes from. With no source, its first rule made it.",
})

local Output = T.named(
  "LineageOutput",
  T.object {
    target = TEXT,
    step = TEXT,
    route = TEXT,
    has_extras = T.boolean { doc = "Keys that are not fields pass through as well." },
    fields = T.array(T.object { name = T.string(), type = T.string(), threads = T.array(Thread) }),
  }
)

local FieldLineage = T.named(
  "FieldLineage",
  T.object {
    version = T.integer(),
    traced_at = T.time(),
    outputs = T.array(Output),
    notes = T.array(T.string(), { doc = "What could not be traced." }),
    is_partial = T.optional(T.boolean { doc = "A whole step is among that." }),
  }
)

local PLACES = T.array(T.integer(), { doc = "Places in `data_sets`, from 0." })
local DataMap = T.named(
  "DataMap",
  T.object {
    data_sets = T.array(T.object { name = T.string(), datasource = TEXT, is_dictionary = T.optional(T.boolean()) }),
    jobs = T.array(T.object { name = T.string(), id = T.optional(T.integer()), reads = PLACES, writes = PLACES }),
  }
)

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/lineage",
    name = "get_lineage",
    role = "viewer",
    summary = "Says which data sets each job reads and writes.",
    reply = DataMap,
    handle = data_sets.map,
  },
  {
    method = "GET",
    path = "/api/jobs/{id}/lineage",
    name = "get_job_lineage",
    role = "viewer",
    summary = "Says where each field that a job's published version writes comes from.",
    slow = true,
    params = ID,
    reply = FieldLineage,
    handle = function(request) return field_lineage.get(request.params.id) end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/lineage",
    name = "trace_job_lineage",
    role = "editor",
    summary = "Traces the fields anew, as after a source has gained one.",
    slow = true,
    params = ID,
    reply = FieldLineage,
    handle = function(request) return field_lineage.trace(request.params.id) end,
  },
}
