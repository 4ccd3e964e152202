-- Where each field of a job's published version comes from. A trace is kept until another version is published.
local Aliases = require "djlua.console.datasources.aliases"
local Calendar = require "djlua.report.calendar"
local errand = require "djlua.console.errand"
local jobs = require "djlua.console.jobs"
local json = require "djlua.std.json"
local params = require "djlua.console.launches.params"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local field_lineage = {}

local BEST_LAUNCH = [[
  SELECT params, by_admin FROM launches WHERE job_id = ? AND kind <> 'replay' AND started_at IS NOT NULL
  ORDER BY state IN ('ok', 'blocked', 'running') DESC, id DESC LIMIT 1]]

---A source is likeliest to be there under the parameters of the last run that could read it.
---@param job djlua.JobRow
---@return djlua.JobOrder
local function order_of(job)
  local launch = store.db():first(BEST_LAUNCH, job.id) or { params = "{}" }
  local calendar = Calendar.new { day = "yesterday" }
  local yesterday = { [params.BUSINESS_DATE] = calendar:date(calendar.first) }
  local is_dated = tables.find(jobs.parameters(job.id), params.BUSINESS_DATE)
  local given = params.with_business_day(tables.merge(is_dated and yesterday or {}, json.decode(launch.params)))
  return jobs.runnable(job.id, given, { version = job.published_version, by_admin = launch.by_admin == 1 })
end

---One that misses a step, as when a source is down, is not kept.
---@param id integer
---@return table
function field_lineage.trace(id)
  local order = order_of(jobs.need(id))
  local traced, now = Aliases.of_orders(order):within(errand.ask("djlua.console.watch.tracing", order)), store.now()
  if not traced.is_partial then
    local sql = "REPLACE INTO lineages VALUES (?, ?, ?, ?)"
    store.transaction(function(db) db:all(sql, id, order.version, now, json.encode(traced)) end)
  end
  return tables.merge(traced, { version = order.version, traced_at = now })
end

---@param id integer
---@return table
function field_lineage.get(id)
  local sql = "SELECT * FROM lineages WHERE job_id = ? AND version = ?"
  local kept = store.db():first(sql, id, jobs.need(id).published_version)
  return kept and tables.merge(json.decode(kept.traced), kept) or field_lineage.trace(id)
end

return field_lineage
