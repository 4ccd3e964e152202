local T = require "djlua.console.types"
local diff = require "djlua.console.jobs.diff"
local editing = require "djlua.console.jobs.editing"
local jobs = require "djlua.console.jobs"
local publishing = require "djlua.console.jobs.publishing"
local tables = require "djlua.tables"
local trials = require "djlua.console.jobs.trials"
local types = require "djlua.console.jobs.types"
local versions = require "djlua.console.jobs.versions"

local VERSION = {
  version = T.integer(),
  note = T.string(),
  author = T.string(),
  created_at = T.time(),
  is_published = T.boolean(),
  was_published = T.boolean(),
}
local MEDIA = { json = "application/json", lua = "text/plain" }

local Change = T.object {
  version = T.integer(),
  note = types.Note,
  params = types.Params,
  sample = T.optional(T.integer { doc = "Whose fields the rules are checked against, in place of the source's." }),
}
local Outcome = T.named("Publishing", T.object { job = types.Job, request = T.nullable(types.Approval) })

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/jobs/{id}/versions",
    name = "list_job_versions",
    role = "viewer",
    summary = "Lists a job's versions, the newest first.",
    params = types.OF_JOB,
    query = T.paging(),
    reply = T.page(T.named("JobVersion", T.object(VERSION))),
    handle = function(request) return versions.list(jobs.need(request.params.id), request.query) end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/versions",
    name = "save_job",
    role = "editor",
    summary = "Saves a document as the next version, unless it is the same as the latest. It may be incomplete.",
    slow = true,
    params = types.OF_JOB,
    body_limit = types.LARGEST_BODY,
    body = T.object {
      base_version = T.integer { doc = "The one that was edited. If it is no longer the latest, the status is 409." },
      document = types.Document,
      note = types.Note,
    },
    reply = types.JobDetail,
    handle = editing.save,
  },
  {
    method = "GET",
    path = "/api/jobs/{id}/versions/{version}",
    name = "get_job_version",
    role = "viewer",
    summary = "Gives a version, with its document.",
    params = { id = T.integer(), version = T.integer() },
    reply = T.named("JobVersionDetail", T.object(tables.merge(VERSION, { document = types.Document }))),
    handle = function(request) return versions.need(jobs.need(request.params.id), request.params.version) end,
  },
  {
    method = "GET",
    path = "/api/jobs/{id}/diff",
    name = "diff_job_versions",
    role = "viewer",
    summary = "Tells how two versions differ, their layouts aside.",
    params = types.OF_JOB,
    query = {
      from = T.optional(T.integer { doc = "0 is an empty job. By default the published one, or else that." }),
      to = T.optional(T.integer { doc = "By default the latest." }),
    },
    reply = T.object { changes = types.Changes },
    handle = function(request)
      local job = jobs.need(request.params.id)
      local from = request.query.from ~= 0 and (request.query.from or job.published_version)
      return {
        changes = diff.of(from and versions.need(job, from).tree or {}, versions.need(job, request.query.to).tree),
      }
    end,
  },
  {
    method = "GET",
    path = "/api/jobs/{id}/export",
    name = "export_job",
    role = "editor",
    summary = "Gives a version as JSON for a console to import, or as a script that runs without one.",
    slow = true,
    params = types.OF_JOB,
    query = { format = T.enum({ "json", "lua" }, { default = "json" }), version = T.optional(T.integer()) },
    download = { MEDIA.json, MEDIA.lua },
    handle = function(request)
      local job, format = jobs.need(request.params.id), request.query.format
      local text = trials.export(job, versions.need(job, request.query.version), format)
      return { text = text, name = job.name .. "." .. format, type = MEDIA[format] }
    end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/publish",
    name = "publish_job",
    role = "editor",
    summary = "Makes a valid version the one that runs, or where that needs approval asks for it.",
    slow = true,
    params = types.OF_JOB,
    body = Change,
    reply = Outcome,
    handle = function(request) return publishing.publish(request, "publish") end,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/rollback",
    name = "roll_back_job",
    role = "editor",
    summary = "Saves a version that was once published as the latest and publishes that, or asks for approval.",
    slow = true,
    params = types.OF_JOB,
    body = Change,
    reply = Outcome,
    handle = function(request) return publishing.publish(request, "rollback") end,
  },
}
