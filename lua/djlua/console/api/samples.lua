local T = require "djlua.console.types"
local jobs = require "djlua.console.jobs"
local samples = require "djlua.console.jobs.samples"
local tables = require "djlua.tables"
local trials = require "djlua.console.jobs.trials"
local types = require "djlua.console.jobs.types"

local Step = T.optional(T.string { max = 100, doc = "Whose source it stands for; by default the first." })
local Sample = T.named(
  "Sample",
  T.object {
    id = T.integer(),
    name = T.string(),
    origin = T.enum { "upload", "source" },
    step = T.nullable(T.string()),
    bytes = T.integer(),
    created_at = T.time(),
    created_by = T.string(),
  }
)

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/jobs/{id}/samples",
    name = "list_samples",
    role = "editor",
    summary = "Lists a job's samples, the newest first. It keeps its last 10, each for 90 days.",
    params = types.OF_JOB,
    reply = T.page(Sample),
    handle = function(request) return samples.list(jobs.need(request.params.id)) end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/samples",
    name = "upload_sample",
    role = "editor",
    summary = "Keeps a file, byte for byte, to try the job on.",
    params = types.OF_JOB,
    query = { name = T.string { min = 1, max = 200, doc = "The file's, which tells its format." }, step = Step },
    upload = { limit = samples.LARGEST },
    status = 201,
    reply = Sample,
    handle = function(request)
      local sample = tables.merge(request.query, { origin = "upload", path = request.upload.path })
      return samples.keep(request, jobs.need(request.params.id), sample)
    end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/samples/from-source",
    name = "take_sample",
    role = "editor",
    summary = "Keeps the first rows of the source, to try the job on. No stream's position moves.",
    slow = true,
    params = types.OF_JOB,
    body_limit = types.LARGEST_BODY,
    body = T.object { document = T.optional(types.Document), step = Step, params = types.Params, rows = types.Rows },
    status = 201,
    reply = Sample,
    handle = trials.take_sample,
  },
  {
    method = "DELETE",
    path = "/api/jobs/{id}/samples/{sample}",
    name = "delete_sample",
    role = "editor",
    summary = "Deletes a sample.",
    params = { id = T.integer(), sample = T.integer() },
    handle = function(request) samples.delete(request, jobs.need(request.params.id), request.params.sample) end,
  },
}
