-- Makes, saves, copies, renames, archives and deletes jobs.
--
-- History, the positions of streams, checkpoints and dirty rows are filed under a job's name. So once a job has been
-- published, and may have run, it keeps its name, and no other job can come to have it.
local catalog = require "djlua.console.jobs.catalog"
local intake = require "djlua.console.jobs.intake"
local jobs = require "djlua.console.jobs"
local json = require "djlua.json"
local listing = require "djlua.console.jobs.listing"
local refuse = require "djlua.console.refuse"
local samples = require "djlua.console.jobs.samples"
local store = require "djlua.console.store"
local versions = require "djlua.console.jobs.versions"

local editing = {}

local LONGEST_NAME = 100

---@param name string?
local function check_name(name)
  if not name or name == "" or #name > LONGEST_NAME or name:find "[%c/\\:]" or name:find "^[ .]" or name:find " $" then
    local message =
      "A job needs a name of up to %d bytes, with no /, \\ or :, no blank at either end and no leading dot."
    refuse.invalid("name", message:format(LONGEST_NAME))
  end
  local other = jobs.find(name --[[@as string]])
  if other then
    local which = other.archived == 1 and "An archived job" or "Another job"
    refuse(409, "name_taken", which .. " has that name.", { field = "name" })
  end
end

---@param request djlua.Request
---@param row { name: string?, description: string?, approval: string? }
---@param vetted djlua.Vetted
---@param note string?
---@return table
local function insert(request, row, vetted, note)
  return store.transaction(function(db)
    check_name(row.name)
    db:insert("jobs", {
      name = row.name,
      description = row.description,
      approval = row.approval,
      updated_at = store.now(),
      updated_by = request.user.name,
    })
    local id = db:last_id()
    versions.add(jobs.need(id), vetted, request.user.name, note)
    request:audit("job.create", row.name)
    return listing.detail(id)
  end)
end

---@param request djlua.Request
---@return table
function editing.create(request)
  local body, describe = request.body, catalog.describer()
  local tree, own_name = intake.read(body.document or "{}", describe)
  local vetted = versions.vet(tree, nil, request:can "admin", describe)
  return insert(request, { name = body.name or own_name, description = body.description }, vetted, body.note)
end

---An editor's copy would be a job of their own with an admin's reach, and so can have none of an admin's parts.
---@param request djlua.Request
---@return table
function editing.copy(request)
  local job, describe, by_admin = jobs.need(request.params.id), catalog.describer(), request:can "admin"
  local original = versions.need(job, request.body.version)
  local vetted = versions.vet(original.tree, by_admin and original or nil, by_admin, describe)
  local approval = job.approval == "required" and job.approval or nil
  local row = { name = request.body.name, description = job.description, approval = approval }
  return insert(request, row, vetted, ("Copy of %s, version %d"):format(job.name, original.version))
end

---@param request djlua.Request
---@return table
function editing.save(request)
  local body, describe = request.body, catalog.describer()
  local tree = intake.read(body.document, describe)
  return store.transaction(function()
    local job = jobs.need(request.params.id)
    jobs.refuse_archived(job)
    local latest = versions.need(job)
    if latest.document == json.encode(tree) then return listing.detail(job.id) end
    if body.base_version ~= job.latest_version then
      local message = "%s has saved version %d since you began from version %d."
      refuse(409, "version_conflict", message:format(job.updated_by, job.latest_version, body.base_version), {
        latest_version = job.latest_version,
      })
    end
    local vetted = versions.vet(tree, latest, request:can "admin", describe)
    request:audit("job.save", job.name, { version = versions.add(job, vetted, request.user.name, body.note) })
    return listing.detail(job.id)
  end)
end

---@param job djlua.JobRow
local function refuse_busy(job)
  if require("djlua.console.launches").is_busy(job.id) then
    refuse(409, "job_busy", "The job is queued or running: stop it first.")
  end
end

---@param request djlua.Request
---@param job table As it is listed.
---@param is_archived boolean
local function archive(request, job, is_archived)
  if job.published_version and job.needs_approval == 1 and not request:can "admin" then
    refuse(403, "admin_only", "Changes to this job need approval, so only an admin may archive or restore it.")
  end
  if is_archived then refuse_busy(job) end
  store.db():all("UPDATE job_approvals SET state = 'superseded' WHERE job_id = ? AND state = 'pending'", job.id)
end

---@param request djlua.Request
---@return table
function editing.change(request)
  local body = request.body
  return store.transaction(function(db)
    local job = listing.one(request.params.id)
    if body.name and body.name ~= job.name then
      if job.published_version then
        local message = "The job's history and positions are filed under its name, which is fixed once it is published."
        refuse(409, "name_fixed", message, { field = "name" })
      end
      check_name(body.name)
    end
    if body.approval and body.approval ~= job.approval and not request:can "admin" then
      refuse(403, "admin_only", "Only an admin may say whether a job needs approval.", { field = "approval" })
    end
    if body.archived ~= nil and body.archived ~= (job.archived == 1) then archive(request, job, body.archived) end
    db:all(
      [[UPDATE jobs SET name = coalesce(?, name), description = coalesce(?, description),
        approval = coalesce(?, approval), archived = coalesce(?, archived) WHERE id = ?]],
      body.name,
      body.description,
      body.approval,
      body.archived,
      job.id
    )
    request:audit("job.change", job.name, { name = body.name, approval = body.approval, archived = body.archived })
    return listing.detail(job.id)
  end)
end

---@param request djlua.Request
function editing.delete(request)
  store.transaction(function(db)
    local job = jobs.need(request.params.id)
    if job.published_version then
      refuse(409, "job_was_published", "A job that has been published keeps its name and its history: archive it.")
    end
    if versions.need(job).locked[1] and not request:can "admin" then
      refuse(403, "admin_only", "Only an admin may remove what an admin wrote.")
    end
    db:all("DELETE FROM jobs WHERE id = ?", job.id)
    request:audit("job.delete", job.name)
  end)
  samples.sweep()
end

return editing
