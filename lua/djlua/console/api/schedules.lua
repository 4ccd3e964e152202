local T = require "djlua.console.types"
local launch_types = require "djlua.console.launches.types"
local schedules = require "djlua.console.schedules"
local tables = require "djlua.tables"
local types = require "djlua.console.schedules.types"

local ID = { id = T.integer() }

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/schedules",
    name = "list_schedules",
    role = "viewer",
    summary = "Lists the schedules, by job.",
    query = T.paging { job = T.optional(T.integer()) },
    reply = T.page(types.Schedule),
    handle = function(request) return schedules.list(request.query) end,
  },
  {
    method = "POST",
    path = "/api/schedules",
    name = "create_schedule",
    role = "editor",
    summary = "Schedules a published job.",
    body = T.object(tables.merge(types.TERMS, { job = T.integer(), paused = T.boolean { default = false } })),
    status = 201,
    reply = types.Schedule,
    handle = function(request) return schedules.create(request, request.body) end,
  },
  {
    method = "POST",
    path = "/api/schedule-preview",
    name = "preview_schedule",
    role = "viewer",
    summary = "Gives the next slots of a schedule that need not exist, each with its parameters.",
    body = T.object(
      tables.merge(types.TIMES, { count = T.integer { min = 1, max = 100, default = 5 }, after = T.optional(T.time()) })
    ),
    reply = T.object {
      fields = types.Fields,
      slots = T.array(T.named("ScheduleSlot", T.object(types.SLOT))),
      params_now = T.map(T.string(), { doc = "If a slot came at this moment." }),
    },
    handle = function(request) return schedules.preview(request.body) end,
  },
  {
    method = "GET",
    path = "/api/schedules/{id}",
    name = "get_schedule",
    role = "viewer",
    summary = "Gives a schedule.",
    params = ID,
    reply = types.Schedule,
    handle = function(request) return schedules.get(request.params.id) end,
  },
  {
    method = "PUT",
    path = "/api/schedules/{id}",
    name = "update_schedule",
    role = "editor",
    summary = "Changes a schedule. New times count from now.",
    params = ID,
    body = T.object(types.TERMS),
    reply = types.Schedule,
    handle = function(request) return schedules.update(request, request.params.id, request.body) end,
  },
  {
    method = "DELETE",
    path = "/api/schedules/{id}",
    name = "delete_schedule",
    role = "editor",
    summary = "Deletes a schedule. What it has queued stays queued.",
    params = ID,
    handle = function(request) schedules.remove(request, request.params.id) end,
  },
  {
    method = "POST",
    path = "/api/schedules/{id}/pause",
    name = "pause_schedule",
    role = "editor",
    summary = "Pauses a schedule. The slots of a pause are not caught up.",
    params = ID,
    reply = types.Schedule,
    handle = function(request) return schedules.pause(request, request.params.id, true) end,
  },
  {
    method = "POST",
    path = "/api/schedules/{id}/resume",
    name = "resume_schedule",
    role = "editor",
    summary = "Resumes a schedule, from its next slot.",
    params = ID,
    reply = types.Schedule,
    handle = function(request) return schedules.pause(request, request.params.id, false) end,
  },
  {
    method = "POST",
    path = "/api/schedules/{id}/run",
    name = "run_schedule",
    role = "editor",
    summary = "Queues a run with the parameters that a slot would have at this moment.",
    params = ID,
    status = 201,
    reply = launch_types.Launch,
    handle = function(request) return schedules.run_now(request, request.params.id) end,
  },
}
