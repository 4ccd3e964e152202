-- Replays, as a request asks for them. replay.lua does the work, in a child.
local errand = require "djlua.console.errand"
local jobs = require "djlua.console.jobs"
local json = require "djlua.std.json"
local launches = require "djlua.console.launches"
local refuse = require "djlua.console.refuse"
local store = require "djlua.console.store"

local replays = {}

local PREVIEW_SECONDS = 900

---@param name string?
---@return boolean
function replays.are_possible(name)
  local job = name and jobs.find(name)
  return job ~= nil and job.published_version ~= nil and job.archived ~= 1
end

---@alias djlua.ReplayBody { job: string, run: string?, version: integer? }

---@param body djlua.ReplayBody
---@return djlua.ReplayWish
---@return integer job_id
local function wish_of(body)
  local job = jobs.need(body.job)
  jobs.refuse_archived(job)
  if not job.published_version then refuse(409, "job_unpublished", "The job has no published version.") end
  if body.version and body.version ~= job.published_version then
    refuse(409, "replay_outdated", "Another version has been published since the preview. Preview again.")
  end
  launches.check_room(job.id, 1)
  return { job = job.name, version = job.published_version, run = body.run }, job.id
end

---@param body djlua.ReplayBody
---@return djlua.ReplayOutcome
function replays.preview(body)
  return errand.ask("djlua.console.dirty.replay", (wish_of(body)), { call = "preview", seconds = PREVIEW_SECONDS })
end

---@param id integer Of its launch.
---@return table
function replays.get(id)
  local launch = launches.get(id)
  if not launch or launch.kind ~= "replay" then return refuse.missing "replay" end
  local outcome = launch.result and json.decode(launch.result)
  return { id = id, job = launch.job, state = launch.state, error = launch.error, outcome = outcome }
end

---If the same replay is already waiting or running, it is that one.
---@param request djlua.Request
---@return table
function replays.start(request)
  return replays.get(store.transaction(function(db)
    local wish, job_id = wish_of(request.body)
    local task = { module = "djlua.console.dirty.task", input = wish }
    local twin = db:first(
      [[SELECT id FROM launches
        WHERE job_id = ? AND state IN ('queued', 'running') AND task = ? AND cancelled_by IS NULL]],
      job_id,
      json.encode(task)
    )
    if twin then return twin.id end
    local launch = launches.enqueue { kind = "replay", job = job_id, by = request.user.name, task = task }
    request:audit("dirty.replay", wish.job, { run = wish.run, version = wish.version, launch = launch.id })
    return launch.id
  end))
end

return replays
