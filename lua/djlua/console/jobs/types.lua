-- The shapes that the routes of jobs share.
local T = require "djlua.console.types"
local run_types = require "djlua.console.watch.run_types"
local tables = require "djlua.tables"

local types = { LARGEST_BODY = 4 * 2 ^ 20 }

local text, count = T.string(), T.integer()
local maybe_text = T.nullable(text)

types.OF_JOB = { id = T.integer() }
types.Document = T.string { doc = "The job as JSON text, so that its numbers keep every digit." }
types.Path = T.string { doc = "A JSON pointer into the document, such as /rules/2/pattern." }
types.Name = T.string { min = 1, max = 100 }
types.Note = T.optional(T.string { max = 2000 })
types.Params = T.optional(T.map(T.string { max = 4096 }, { max = 100 }))
types.Rows = T.optional(T.integer { min = 1, max = 5000, doc = "How many of the first rows; by default 1,000." })
types.State = T.enum { "draft", "published", "changed", "archived" }
types.ApprovalSetting = T.enum({ "default", "required", "waived" }, { doc = "`default` follows the policy." })

local JOB = {
  id = count,
  name = text,
  description = text,
  state = types.State,
  latest_version = count,
  published_version = T.nullable(count),
  approval = types.ApprovalSetting,
  needs_approval = T.boolean { doc = "For an editor's change." },
  pending_request = T.nullable(count),
  declined_request = T.nullable(
    T.integer { doc = "Its last request, if that was for the latest version and declined." }
  ),
  is_script = T.boolean(),
  updated_at = T.time(),
  updated_by = text,
}
types.Job = T.named("Job", T.object(JOB))
types.ListedJob = T.named(
  "ListedJob",
  T.object(tables.merge(JOB, {
    -- Null if it never ran, and absent if the history cannot be read.
    last_run = T.optional(T.nullable(run_types.Run)),
  }))
)
types.JobDetail = T.named(
  "JobDetail",
  T.object(tables.merge(JOB, {
    document = types.Document,
    locked = T.array(types.Path, { doc = "An admin's parts, which an editor must leave as they are." }),
    params = T.array(text, { doc = "The parameters that it names." }),
  }))
)

types.Changes = T.array(T.named(
  "DocumentChange",
  T.object {
    kind = T.enum { "added", "removed", "changed", "moved" },
    path = types.Path,
    old_path = T.nullable(types.Path),
    node = text,
    before = T.nullable(T.string { doc = "As JSON." }),
    after = T.nullable(T.string { doc = "As JSON." }),
  }
))

types.RequestState = T.enum { "pending", "approved", "declined", "withdrawn", "superseded" }
types.APPROVAL = {
  id = count,
  job_id = count,
  job = text,
  version = count,
  base_version = T.nullable(T.integer { doc = "The one that was published when it was asked." }),
  kind = T.enum { "publish", "rollback" },
  state = types.RequestState,
  note = text,
  requested_by = text,
  requested_at = T.time(),
  decided_by = maybe_text,
  decided_at = T.nullable(T.time()),
  reply = maybe_text,
}
types.Approval = T.named("Approval", T.object(types.APPROVAL))

types.Fields = T.array(T.named("JobField", T.object { name = text, type = text }))

local maybe_path, cells = T.nullable(types.Path), T.array(maybe_text)
local Fate = T.enum { "clean", "dirty", "dropped", "absent" }

local TrialRow = T.object {
  number = count,
  fate = T.enum { "clean", "dirty", "dropped" },
  before = cells,
  after = T.nullable(cells),
  changes = T.array(T.object { field = text, path = maybe_path }),
  path = maybe_path,
  rule = maybe_text,
  field = maybe_text,
  reason = maybe_text,
  unparsed = maybe_text,
}

local Comparison = T.object {
  version = count,
  error = T.nullable(T.string { doc = "Why the published version could not be tried on these rows." }),
  newly_passed = count,
  newly_failed = count,
  newly_dropped = count,
  changed = count,
  fields_added = T.array(text),
  fields_removed = T.array(text),
  rows = T.array(T.object {
    number = count,
    old_fate = Fate,
    new_fate = Fate,
    old_reason = maybe_text,
    new_reason = maybe_text,
    cells = T.array(T.object { field = text, before = maybe_text, after = maybe_text }),
  }),
}

types.Trial = T.named(
  "Trial",
  T.object {
    step = maybe_text,
    source = text,
    params = T.map(text, { doc = "With the dates that stood in for those that were not given." }),
    status = T.enum { "ok", "blocked" },
    message = maybe_text,
    read = count,
    added = count,
    written = count,
    dirty = count,
    dropped = count,
    is_partial = T.boolean { doc = "The source has more rows." },
    seconds = T.number(),
    detected = T.array(T.object { name = text, value = text }),
    warnings = T.array(text),
    input_fields = types.Fields,
    output_fields = T.array(T.object { name = text, type = text, from = maybe_text }),
    rows = T.array(T.named("TrialRow", TrialRow)),
    rules = T.array(T.object {
      path = maybe_path,
      name = text,
      level = T.enum { "error", "warn" },
      rejected = count,
      dropped = count,
      changed = count,
      diagnosis = maybe_text,
    }),
    read_diagnosis = maybe_text,
    checks = T.array(T.object {
      path = maybe_path,
      name = text,
      level = T.enum { "error", "warn" },
      status = T.enum { "passed", "failed", "skipped" },
      reason = maybe_text,
      judged = count,
      offending = count,
    }),
    joins = T.array(T.object { path = maybe_path, name = text, summary = T.any { doc = "As in a run's summary." } }),
    comparison = T.nullable(T.named("TrialComparison", Comparison)),
  }
)

return types
