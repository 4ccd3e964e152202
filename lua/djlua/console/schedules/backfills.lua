-- Runs a schedule's slots for business dates that have passed: in order, and each as it would have run.
local Plan = require "djlua.console.schedules.plan"
local clock = require "djlua.console.schedules.clock"
local due = require "djlua.console.schedules.due"
local json = require "djlua.std.json"
local launches = require "djlua.console.launches"
local paging = require "djlua.console.paging"
local params = require "djlua.console.launches.params"
local queue = require "djlua.console.launches.queue"
local refuse = require "djlua.console.refuse"
local schedules = require "djlua.console.schedules"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local time = require "djlua.std.time"
local wake = require "djlua.console.wake"

local backfills = {}

---@class djlua.BackfillTerms
---@field schedule integer
---@field from string
---@field to string
---@field rerun boolean
---@field on_failure "stop"|"continue"

local MOST_RUNS, MOST_DAYS = 1000, 3660
local STANDINGS = { ok = "done", queued = "active", running = "active" }
local SELECT = [[
  SELECT backfills.*, jobs.name AS job, schedule_id AS schedule, first_date AS "from", last_date AS "to",
    started_by AS "by"
  FROM backfills JOIN jobs ON jobs.id = job_id ]]

---@param row table
---@return table
local function shown(row)
  local sql = "SELECT state, count(*) AS count FROM launches WHERE backfill_id = ? GROUP BY state"
  local counts = {}
  row.total = 0
  for _, group in ipairs(store.db():all(sql, row.id)) do
    counts[group.state], row.total = group.count, row.total + group.count
  end
  row.counts = counts
  row.state = (counts.running or counts.queued) and "running"
    or (counts.failed or counts.blocked or counts.killed) and "failed"
    or counts.cancelled and "cancelled"
    or "ok"
  return row
end

---@param id integer
---@return table
function backfills.get(id)
  return shown(store.db():first(SELECT .. "WHERE backfills.id = ?", id) or refuse.missing "backfill")
end

---@param filter { job: integer?, limit: integer, offset: integer }
---@return { items: table[], total: integer }
function backfills.list(filter)
  local sql = SELECT .. "WHERE ?1 IS NULL OR job_id = ?1"
  return paging(store.db(), { sql = sql, order = "backfills.id DESC", show = shown }, filter, filter.job)
end

---What has become of each slot. Where a day has one, any run with its parameters counts, though by hand or at another
---hour. One whose launches have been pruned is taken to have run, since to run it again could double its rows.
---@param db djlua.Sqlite
---@param row table
---@param plan djlua.SchedulePlan
---@return fun(slot: djlua.Slot): "new"|"done"|"active"
local function standings_of(db, row, plan)
  local is_daily, known = plan:is_once_a_day(), {}
  local sql = [[
    SELECT state, params, iif(schedule_id = ?, slot || ' ' || day, NULL) AS slot,
      iif(schedule_id = ?1, day, NULL) AS day
    FROM launches WHERE job_id = ? AND kind = 'run' AND state <> 'skipped' AND json_extract(flags, '$.step') IS NULL
    ORDER BY state IN ('queued', 'running'), state = 'ok']]
  for _, launch in ipairs(db:all(sql, row.id, row.job_id)) do
    local standing = STANDINGS[launch.state] or "new"
    known[is_daily and params.work_of(json.decode(launch.params)) or ""] = standing
    known[is_daily and launch.day or launch.slot or ""] = standing
  end
  return function(slot)
    local day = Plan.day_of(slot)
    local own = known[is_daily and day or ("%d %d"):format(slot.at, day)]
    local alike = is_daily and known[params.work_of((plan:params_of(slot)))]
    if own == "active" or alike == "active" then return "active" end
    local was_pruned = not own and (is_daily and due.has_day or due.has_slot)(db, row.id, slot)
    return (own == "done" or alike == "done" or was_pruned) and "done" or "new"
  end
end

---@param terms djlua.BackfillTerms
---@return { slot: djlua.Slot, standing: string, runs: boolean }[]
---@return djlua.SchedulePlan
---@return table schedule
local function survey(terms)
  local row, now = schedules.need(terms.schedule), clock()
  local plan, days = Plan.of(row), time(terms.to):days_since(terms.from)
  if days < 0 then refuse.invalid("to", "The last date is before the first.") end
  if terms.from < "1970" or terms.to >= "9000" then
    refuse.invalid("from", "The dates must be in the years 1970 to 8999.")
  end
  local slots = days <= MOST_DAYS and plan:slots_for_dates(terms.from, terms.to, MOST_RUNS) or {}
  if days > MOST_DAYS or #slots > MOST_RUNS then
    local message = ("A backfill covers at most %d runs and ten years. Split it."):format(MOST_RUNS)
    refuse(422, "backfill_too_long", message, { field = "to" })
  end
  local entries, standing_of = {}, standings_of(store.db(), row, plan)
  for i, slot in ipairs(slots) do
    local standing = slot.at > now and "future" or standing_of(slot)
    entries[i] = { slot = slot, standing = standing, runs = standing == "new" or standing == "done" and terms.rerun }
  end
  return entries, plan, row
end

---@param terms djlua.BackfillTerms
---@return { slots: table[] }
function backfills.preview(terms)
  local entries, plan, row = survey(terms)
  for i, entry in ipairs(entries) do
    entries[i] = tables.merge(schedules.describe_slot(plan, entry.slot, row.zone), entry)
  end
  return { slots = entries }
end

---@param request djlua.Request
---@param terms djlua.BackfillTerms
---@return table
function backfills.create(request, terms)
  local id = store.transaction(function(db)
    local entries, plan, row = survey(terms)
    local slots = {}
    for _, entry in ipairs(entries) do
      slots[#slots + 1] = entry.runs and entry.slot or nil
    end
    if #slots == 0 then refuse(422, "backfill_empty", "Those dates have no run that is left to do.") end
    launches.check_start(row.job_id, (plan:params_of(slots[1])), row.by_admin == 1)
    launches.check_room(row.job_id, #slots)
    db:insert("backfills", {
      job_id = row.job_id,
      schedule_id = row.id,
      first_date = terms.from,
      last_date = terms.to,
      on_failure = terms.on_failure,
      started_by = request.user.name,
      created_at = store.now(),
    })
    local own = { trigger = "backfill", backfill = db:last_id(), by = request.user.name }
    for _, slot in ipairs(slots) do
      due.claim(db, row.id, slot) -- so that the schedule leaves it alone, should it be catching up
      queue.add(db, tables.merge(plan:launch_for(row, slot), own))
    end
    request:audit("backfill.create", row.job, { from = terms.from, to = terms.to, runs = #slots })
    return own.backfill
  end)
  wake.up()
  return backfills.get(id)
end

---@param request djlua.Request
---@param id integer
---@return table
function backfills.cancel(request, id)
  store.transaction(function(db)
    local found = backfills.get(id)
    if found.state ~= "running" then refuse(409, "launch_ended", "It has already ended.") end
    queue.cancel(db, "backfill_id", id, { by = request.user.name })
    request:audit("backfill.cancel", found.job, { backfill = id })
  end)
  return backfills.get(id)
end

return backfills
