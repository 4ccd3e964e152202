-- Jobs as the API shows them.
local refuse = require "djlua.console.refuse"
local runs = require "djlua.console.watch.runs"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local versions = require "djlua.console.jobs.versions"

local listing = {}

local SHOWN = [[
  SELECT j.*, v.is_script,
    CASE WHEN archived THEN 'archived' WHEN published_version IS NULL THEN 'draft'
      WHEN published_version = latest_version THEN 'published' ELSE 'changed' END AS state,
    approval = 'required' OR approval = 'default' AND (SELECT required FROM job_approval_policy) AS needs_approval,
    (SELECT id FROM job_approvals a WHERE a.job_id = j.id AND a.state = 'pending') AS pending_request,
    (SELECT CASE WHEN a.state = 'declined' AND a.version = j.latest_version AND a.version IS NOT j.published_version
      THEN id END FROM job_approvals a WHERE a.job_id = j.id ORDER BY id DESC LIMIT 1) AS declined_request
  FROM jobs j JOIN job_versions v ON v.job_id = j.id AND v.version = j.latest_version]]

local MATCHING = " FROM ("
  .. SHOWN
  .. [[) WHERE (state = ?1 OR ?1 IS NULL AND state <> 'archived')
  AND (instr(lower(name), lower(?2)) OR instr(lower(description), lower(?2)))]]

---@param query { search: string?, state: string?, limit: integer, offset: integer }
---@return { items: table[], total: integer }
function listing.page(query)
  local db, search = store.db(), query.search or ""
  local sql = "SELECT *" .. MATCHING .. " ORDER BY name LIMIT ?3 OFFSET ?4"
  local items = db:all(sql, query.state, search, query.limit, query.offset)
  runs.add_last(items)
  return {
    items = items,
    total = db:first("SELECT count(*) AS total" .. MATCHING, query.state, search).total,
  }
end

---@param id integer
---@return table
function listing.one(id) return store.db():first(SHOWN .. " WHERE j.id = ?", id) or refuse.missing "job" end

---With its latest document.
---@param id integer
---@return table
function listing.detail(id)
  local job = listing.one(id)
  local latest = versions.need(job)
  return tables.merge(job, { document = latest.document, locked = latest.locked, params = latest.parameters })
end

return listing
