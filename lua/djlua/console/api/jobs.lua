local T = require "djlua.console.types"
local editing = require "djlua.console.jobs.editing"
local listing = require "djlua.console.jobs.listing"
local types = require "djlua.console.jobs.types"

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/jobs",
    name = "list_jobs",
    role = "viewer",
    summary = "Lists the jobs by name, each with its last run. Archived ones are listed only when asked for.",
    query = T.paging {
      search = T.optional(T.string { max = 200, doc = "Part of the name or the description." }),
      state = T.optional(types.State),
    },
    reply = T.page(types.ListedJob),
    handle = function(request) return listing.page(request.query) end,
  },
  {
    method = "POST",
    path = "/api/jobs",
    name = "create_job",
    role = "editor",
    summary = "Makes a job, empty or from any JSON job, whose own name it takes if none is given.",
    slow = true,
    body_limit = types.LARGEST_BODY,
    body = T.object {
      name = T.optional(types.Name),
      description = types.Note,
      document = T.optional(types.Document),
      note = types.Note,
    },
    status = 201,
    reply = types.JobDetail,
    handle = editing.create,
  },
  {
    method = "GET",
    path = "/api/jobs/{id}",
    name = "get_job",
    role = "viewer",
    summary = "Gives a job, with the document of its latest version.",
    params = types.OF_JOB,
    reply = types.JobDetail,
    handle = function(request) return listing.detail(request.params.id) end,
  },
  {
    method = "PATCH",
    path = "/api/jobs/{id}",
    name = "change_job",
    role = "editor",
    summary = "Describes, archives or restores a job, renames one that was never published, or sets its approval.",
    params = types.OF_JOB,
    body = T.object {
      name = T.optional(types.Name),
      description = types.Note,
      approval = T.optional(types.ApprovalSetting),
      archived = T.optional(T.boolean()),
    },
    reply = types.JobDetail,
    handle = editing.change,
  },
  {
    method = "DELETE",
    path = "/api/jobs/{id}",
    name = "delete_job",
    role = "editor",
    summary = "Deletes a job that was never published, with its versions and samples.",
    params = types.OF_JOB,
    handle = editing.delete,
  },
  {
    method = "POST",
    path = "/api/jobs/{id}/copy",
    name = "copy_job",
    role = "editor",
    summary = "Makes a new job of a version, by default the latest.",
    slow = true,
    params = types.OF_JOB,
    body = T.object { name = types.Name, version = T.optional(T.integer()) },
    status = 201,
    reply = types.JobDetail,
    handle = editing.copy,
  },
}
