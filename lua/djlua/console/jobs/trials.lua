-- Has a child check, try, sample or export a job.
local Aliases = require "djlua.console.datasources.aliases"
local catalog = require "djlua.console.jobs.catalog"
local document = require "djlua.console.jobs.document"
local errand = require "djlua.console.errand"
local fault = require "djlua.fault"
local intake = require "djlua.console.jobs.intake"
local jobs = require "djlua.console.jobs"
local order = require "djlua.console.jobs.order"
local privilege = require "djlua.console.jobs.privilege"
local refuse = require "djlua.console.refuse"
local samples = require "djlua.console.jobs.samples"
local tables = require "djlua.tables"
local versions = require "djlua.console.jobs.versions"

local trials = {}

---@class djlua.TrialTerms
---@field params table<string, string>?
---@field by_admin boolean? An admin gave those.
---@field sample integer?
---@field step string?
---@field rows integer?

---@class djlua.TrialInput What the child is given.
---@field order djlua.JobOrder
---@field unset string[] The parameters that have no value.
---@field published djlua.JobOrder?
---@field sample djlua.KeptSample?
---@field step string?
---@field rows integer
---@field stem string? Where to keep the rows.

local USUAL_ROWS = 1000

---@param module string Of console/jobs/.
---@param input table
---@param aliases djlua.Aliases?
---@return any
local function ask(module, input, aliases)
  local answer, problem = errand.try("djlua.console.jobs." .. module, input)
  if aliases then
    answer, problem = aliases:within(answer), aliases:within(problem)
  end
  if not problem then return answer end
  if problem.code == "internal" then fault.fail("%s", problem.message) end
  local path, message = document.locate(problem.message)
  local details = tables.merge(problem.details or {}, { path = path })
  details.where = nil
  return refuse(problem.status, problem.code, message, details)
end

---@param module string Of console/jobs/trying/.
---@param input djlua.TrialInput
---@return any
local function attempt(module, input)
  return ask("trying." .. module, input, Aliases.of_orders(input.order, input.published))
end

---@param job djlua.JobRow
---@param vetted djlua.Vetted|djlua.JobVersion
---@param terms djlua.TrialTerms
---@return djlua.TrialInput
local function input_of(job, vetted, terms)
  local unset, defaults = {}, privilege.defaults_of(vetted.tree)
  for _, name in ipairs(versions.parameters_of(vetted.tree)) do
    local has_value = (terms.params or {})[name] or defaults[name] ~= nil or name:find "^system%."
    unset[#unset + 1] = not has_value and name or nil
  end
  return {
    order = order.of(job, vetted, terms --[[@as table]]),
    unset = unset,
    sample = terms.sample and samples.need(job, terms.sample),
    step = terms.step,
    rows = terms.rows or USUAL_ROWS,
  }
end

---The unsaved document of a request, if its user could save it.
---@param request djlua.Request
---@return djlua.JobRow
---@return djlua.Vetted
---@return djlua.TrialTerms
function trials.draft_of(request)
  local job, describe, by_admin = jobs.need(request.params.id), catalog.describer(), request:can "admin"
  local latest = versions.need(job)
  local tree = request.body.document and intake.read(request.body.document, describe) or latest.tree
  return job, versions.vet(tree, latest, by_admin, describe), tables.merge(request.body, { by_admin = by_admin })
end

---Whether a version has the same parts of an admin's as the job's latest or its published one.
---@param job djlua.JobRow
---@param version djlua.JobVersion
---@param describe djlua.Describe
---@return boolean
function trials.is_in_editors_reach(job, version, describe)
  for _, number in ipairs { job.latest_version, job.published_version } do
    local current = versions.vetted(versions.need(job, number), describe)
    if number == version.version or not privilege.trespass(current, versions.vetted(version, describe)) then
      return true
    end
  end
  return false
end

---@param job djlua.JobRow
---@param vetted djlua.Vetted|djlua.JobVersion
---@param terms djlua.TrialTerms
---@return djlua.Validation
function trials.validate(job, vetted, terms) return attempt("validation", input_of(job, vetted, terms)) end

---@param job djlua.JobRow
---@param vetted djlua.Vetted|djlua.JobVersion
---@param terms djlua.TrialTerms
---@param published djlua.JobVersion? To compare it with.
---@return table
function trials.try(job, vetted, terms, published)
  local input = input_of(job, vetted, terms)
  input.published = published and order.of(job, published, terms --[[@as table]])
  return attempt("trial", input)
end

---Reads the first rows of the source, and keeps them.
---@param request djlua.Request
---@return table
function trials.take_sample(request)
  local job, vetted, terms = trials.draft_of(request)
  local taken = attempt("sampling", tables.merge(input_of(job, vetted, terms), { stem = samples.new_stem() }))
  return samples.keep(request, job, tables.merge(taken, { origin = "source", format_name = taken.path }))
end

---@param job djlua.JobRow
---@param version djlua.JobVersion
---@param format "json"|"lua"
---@return string
function trials.export(job, version, format)
  if format == "json" then return document.pretty(tables.merge(version.tree, { name = job.name })) .. "\n" end
  return ask("export", order.of(job, version, { is_export = true }))
end

return trials
