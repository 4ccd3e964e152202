local T = require "djlua.console.types"
local trials = require "djlua.console.jobs.trials"
local types = require "djlua.console.jobs.types"
local versions = require "djlua.console.jobs.versions"

local Draft = T.optional(T.string { doc = "The job as JSON text, saved or not; by default its latest version." })
local SampleId = T.optional(T.integer { doc = "In place of the source." })

local Problem = T.object {
  level = T.enum { "error", "warning", "note" },
  code = T.enum { "wrong", "admin_only", "no_source", "no_target", "unchecked", "lint" },
  message = T.string(),
  path = types.Path,
}

---@type djlua.Route[]
return {
  {
    method = "POST",
    path = "/api/jobs/{id}/validation",
    name = "validate_job",
    role = "editor",
    summary = "Tells what is wrong with a document, part by part, and the fields that reach each rule and check.",
    slow = true,
    params = types.OF_JOB,
    body_limit = types.LARGEST_BODY,
    body = T.object { document = Draft, params = types.Params, sample = SampleId },
    reply = T.named(
      "Validation",
      T.object {
        valid = T.boolean(),
        problems = T.array(T.named("JobProblem", Problem)),
        nodes = T.array(T.object {
          path = types.Path,
          fields = types.Fields,
          other_fields = T.optional(types.Fields),
        }),
      }
    ),
    handle = function(request) return trials.validate(trials.draft_of(request)) end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/trial",
    name = "try_job",
    role = "editor",
    summary = "Tries a document on some rows, writes nothing, and tells what became of each.",
    slow = true,
    params = types.OF_JOB,
    body_limit = types.LARGEST_BODY,
    body = T.object {
      document = Draft,
      step = T.optional(T.string()),
      sample = SampleId,
      params = types.Params,
      rows = types.Rows,
      compare = T.boolean { default = true, doc = "With the published version, if there is one." },
    },
    reply = types.Trial,
    handle = function(request)
      local job, vetted, terms = trials.draft_of(request)
      local published = request.body.compare and job.published_version
      return trials.try(job, vetted, terms, published and versions.need(job, published) or nil)
    end,
  },
}
