-- Schedules, as users make and change them. due.lua is what they then do.
local Plan = require "djlua.console.schedules.plan"
local clock = require "djlua.console.schedules.clock"
local cron = require "djlua.console.schedules.cron"
local due = require "djlua.console.schedules.due"
local jobs = require "djlua.console.jobs"
local json = require "djlua.std.json"
local launches = require "djlua.console.launches"
local paging = require "djlua.console.paging"
local params = require "djlua.console.launches.params"
local refuse = require "djlua.console.refuse"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local time = require "djlua.std.time"
local wake = require "djlua.console.wake"

local schedules = {}

local SELECT = "SELECT schedules.*, jobs.name AS job FROM schedules JOIN jobs ON jobs.id = job_id "
local MOST_FOR_A_JOB = 20

---@param id integer
---@return table row
function schedules.need(id)
  local row = store.db():first(SELECT .. "WHERE schedules.id = ?", id)
  return row or refuse.missing "schedule"
end

---@param row table
---@return table
local function shown(row)
  local sql = [[
    SELECT id FROM launches WHERE schedule_id = ? AND slot AND backfill_id IS NULL
    ORDER BY slot DESC, id DESC LIMIT 1]]
  local last = store.db():first(sql, row.id)
  local shape = tables.merge(row, { dates = json.decode(row.dates), params = json.decode(row.params) })
  shape.fields, shape.last = cron.parse(row.cron), last and launches.get(last.id)
  shape.next_at = row.paused == 0 and row.next_at or nil
  return shape
end

---@param id integer
---@return table
function schedules.get(id) return shown(schedules.need(id)) end

---@param filter { job: integer?, limit: integer, offset: integer }
---@return { items: table[], total: integer }
function schedules.list(filter)
  local sql = SELECT .. "WHERE ?1 IS NULL OR job_id = ?1"
  return paging(store.db(), { sql = sql, order = "jobs.name, schedules.id", show = shown }, filter, filter.job)
end

---@param limit integer
---@return { id: integer, job_id: integer, job: string, at: integer }[] # The next slot of each, the soonest first.
function schedules.upcoming(limit)
  local sql = [[
    SELECT schedules.id, job_id, jobs.name AS job, next_at AS at FROM schedules JOIN jobs ON jobs.id = job_id
    WHERE NOT paused AND next_at IS NOT NULL ORDER BY next_at, schedules.id LIMIT ?]]
  return store.db():all(sql, limit)
end

---@param given table
---@return djlua.SchedulePlan
---@return table terms With their defaults.
local function planned(given)
  local terms = tables.merge({ dates = { Plan.BUSINESS_DATE }, params = {} }, given)
  terms.cron = terms.cron:gsub("%s+", " "):match "^ ?(.-) ?$"
  local plan = Plan.new(terms)
  params.check((plan:params_of(plan:slot_at(clock()))))
  return plan, terms
end

---@param plan djlua.SchedulePlan
---@param slot djlua.Slot
---@param zone string
---@return table
function schedules.describe_slot(plan, slot, zone)
  local named = plan.timetable:wall(slot.at) ~= slot.wall and time.from_epoch(slot.wall):format "yyyy-MM-dd'T'HH:mm"
  return {
    at = slot.at,
    local_time = time.from_epoch(slot.at, zone):format "yyyy-MM-dd'T'HH:mmXXX",
    moved_from = named or nil,
    business_date = plan:business_date(slot),
    params = plan:params_of(slot),
  }
end

---@param given table The terms, with `count` and perhaps `after`.
---@return table
function schedules.preview(given)
  local plan, slots = planned(given), {}
  for slot in plan.timetable:after(given.after or clock()) do
    table.insert(slots, schedules.describe_slot(plan, slot, given.zone))
    if #slots == given.count then break end
  end
  return { fields = plan.cron, slots = slots, params_now = plan:params_of(plan:slot_at(clock())) }
end

---New times begin now, but moving the hour of a daily run neither repeats a day nor loses one.
---@param plan djlua.SchedulePlan
---@param before table? The row as it is.
---@param now number
---@return number # Slots up to then are not due.
local function beginning_of(plan, before, now)
  local is_read, old = pcall(Plan.of, before)
  if not before or before.paused == 1 or not is_read or not (old:is_once_a_day() and plan:is_once_a_day()) then
    return now
  end
  local owed, first = old.timetable:after(before.seen_until)(), plan.timetable:after(now)()
  local moved = owed and plan.timetable:slots_of_day(Plan.day_of(owed))[1]
  if moved and moved.at <= now then return moved.at - 1 end
  return first and due.has_day(store.db(), before.id, first) and first.at or now
end

---@param request djlua.Request
---@param job integer
---@param given table
---@param before table? The row as it is.
---@return table<string, djlua.SqlValue> columns
local function columns_of(request, job, given, before)
  local plan, terms = planned(given)
  local now, dates, fixed = clock(), json.encode(json.array(terms.dates)), json.encode(terms.params)
  local is_vouched = before and before.by_admin == 1 and before.dates == dates and before.params == fixed
  local by_admin = is_vouched or request:can "admin"
  launches.check_start(job, (plan:params_of(plan:slot_at(now))), by_admin)
  local kept = before and before.cron == terms.cron and before.zone == terms.zone and before or {}
  local seen_until = kept.seen_until or beginning_of(plan, before, now)
  return {
    cron = terms.cron,
    zone = terms.zone,
    missed = terms.missed,
    overlap = terms.overlap,
    dates = dates,
    params = fixed,
    by_admin = by_admin,
    since = kept.since or seen_until,
    seen_until = seen_until,
    next_at = (plan.timetable:after(seen_until)() or {}).at,
    updated_by = request.user.name,
    updated_at = store.now(),
  }
end

---@param request djlua.Request
---@param action string
---@param id integer
local function audit(request, action, id)
  local row = schedules.need(id)
  request:audit("schedule." .. action, row.job, { schedule = id, cron = row.cron, zone = row.zone })
end

---@param db djlua.Sqlite
---@param job integer
---@param columns table
---@param own_id integer
local function refuse_twin(db, job, columns, own_id)
  local sql =
    "SELECT 1 FROM schedules WHERE job_id = ? AND cron = ? AND zone = ? AND dates = ? AND params = ? AND id <> ?"
  if db:first(sql, job, columns.cron, columns.zone, columns.dates, columns.params, own_id) then
    refuse(409, "schedule_exists", "The job has this schedule already, and each run would be doubled.")
  end
end

---@param request djlua.Request
---@param given table
---@return table
function schedules.create(request, given)
  local id = store.transaction(function(db)
    local columns = columns_of(request, given.job, given)
    refuse_twin(db, given.job, columns, 0)
    if db:first("SELECT count(*) AS count FROM schedules WHERE job_id = ?", given.job).count >= MOST_FOR_A_JOB then
      refuse.invalid("job", ("A job can have at most %d schedules."):format(MOST_FOR_A_JOB))
    end
    db:insert("schedules", tables.merge(columns, { job_id = given.job, paused = given.paused }))
    local made = db:last_id()
    audit(request, "create", made)
    return made
  end)
  return schedules.get(id)
end

---@param request djlua.Request
---@param id integer
---@param given table
---@return table
function schedules.update(request, id, given)
  store.transaction(function(db)
    local before = schedules.need(id)
    local columns = columns_of(request, before.job_id, given, before)
    refuse_twin(db, before.job_id, columns, id)
    db:all("UPDATE schedules SET problem = NULL, next_at = NULL WHERE id = ?", id)
    for name, value in pairs(columns) do
      db:all(("UPDATE schedules SET %s = ? WHERE id = ?"):format(name), value, id)
    end
    audit(request, "update", id)
  end)
  return schedules.get(id)
end

---The slots of a pause are neither run nor missed.
---@param request djlua.Request
---@param id integer
---@param paused boolean
---@return table
function schedules.pause(request, id, paused)
  store.transaction(function(db)
    local row, now = schedules.need(id), clock()
    if paused == (row.paused == 1) then return end
    if not paused then jobs.refuse_archived(jobs.need(row.job_id)) end
    local first = not paused and Plan.of(row).timetable:after(now)() or {}
    local sql = [[
      UPDATE schedules SET paused = ?1, since = ?2, seen_until = ?2, next_at = ?3, updated_by = ?4, updated_at = ?5
      WHERE id = ?6]]
    db:all(sql, paused, now, first.at, request.user.name, store.now(), id)
    audit(request, paused and "pause" or "resume", id)
  end)
  wake.up()
  return schedules.get(id)
end

---What it has queued stays queued.
---@param request djlua.Request
---@param id integer
function schedules.remove(request, id)
  store.transaction(function(db)
    audit(request, "delete", id)
    db:all("DELETE FROM schedules WHERE id = ?", id)
  end)
end

---As if a slot came now.
---@param request djlua.Request
---@param id integer
---@return table launch
function schedules.run_now(request, id)
  return store.transaction(function()
    local row = schedules.need(id)
    local plan = Plan.of(row)
    local spec = plan:launch_for(row, plan:slot_at(clock()))
    spec.trigger, spec.by, spec.slot, spec.day = "manual", request.user.name, nil, nil
    audit(request, "run", id)
    return launches.enqueue(spec)
  end)
end

return schedules
