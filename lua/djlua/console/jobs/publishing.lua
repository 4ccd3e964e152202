-- Makes a version the one that runs: at once, or when an admin has approved it.
local catalog = require "djlua.console.jobs.catalog"
local diff = require "djlua.console.jobs.diff"
local document = require "djlua.console.jobs.document"
local jobs = require "djlua.console.jobs"
local json = require "djlua.json"
local listing = require "djlua.console.jobs.listing"
local paging = require "djlua.console.paging"
local refuse = require "djlua.console.refuse"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local trials = require "djlua.console.jobs.trials"
local versions = require "djlua.console.jobs.versions"

local publishing = {}

local REQUESTS = "SELECT a.*, j.name AS job FROM job_approvals a JOIN jobs j ON j.id = a.job_id "
local MATCHING = "WHERE (?1 IS NULL OR a.state = ?1) AND (?2 IS NULL OR a.job_id = ?2) "

---@return { required: integer }
function publishing.policy() return store.db():first "SELECT required FROM job_approval_policy" end

---@param request djlua.Request
---@return { required: integer }
function publishing.set_policy(request)
  return store.transaction(function(db)
    db:all("UPDATE job_approval_policy SET required = ?", request.body.required)
    request:audit("approval.policy", "console", request.body)
    return publishing.policy()
  end)
end

---@param id integer
---@return table
function publishing.request(id)
  local row = store.db():first(REQUESTS .. "WHERE a.id = ?", id)
  return row or refuse.missing "request"
end

---@param query { state: string?, job: integer?, limit: integer, offset: integer }
---@return { items: table[], total: integer } # The newest first.
function publishing.requests(query)
  return paging(store.db(), { sql = REQUESTS .. MATCHING, order = "a.id DESC" }, query, query.state, query.job)
end

---@param id integer
---@return table # With how its version differs from the one that was published when it was made.
function publishing.request_in_full(id)
  local asked = publishing.request(id)
  local job = jobs.need(asked.job_id)
  local old = asked.base_version and versions.need(job, asked.base_version).tree or {}
  return tables.merge(asked, { changes = diff.of(old, versions.need(job, asked.version).tree) })
end

---@param job djlua.JobRow
---@param version djlua.JobVersion
---@param terms djlua.TrialTerms
local function refuse_invalid(job, version, terms)
  local found = trials.validate(job, version, terms)
  for _, problem in ipairs(found.problems) do
    if problem.level == "error" then
      refuse(422, "job_invalid", problem.message, { path = problem.path, problems = json.array(found.problems) })
    end
  end
end

---@param job djlua.JobRow
local function supersede_pending(job)
  local sql = "UPDATE job_approvals SET state = 'superseded', decided_at = ? WHERE job_id = ? AND state = 'pending'"
  store.db():all(sql, store.now(), job.id)
end

---In a transaction. A rollback is saved anew, so that the next edit starts from what runs.
---@param request djlua.Request
---@param job djlua.JobRow
---@param change { kind: string, version: integer, note: string? }
---@param describe djlua.Describe
local function put_in_force(request, job, change, describe)
  local db, number, by = store.db(), change.version, request.user.name
  if change.kind == "rollback" and number ~= job.latest_version then
    local note = ("Back to version %d"):format(number) .. ((change.note or "") ~= "" and ": " .. change.note or "")
    number = versions.add(job, versions.vetted(versions.need(job, number), describe), by, note)
  end
  supersede_pending(job)
  db:insert("job_publications", { job_id = job.id, version = number, published_by = by, published_at = store.now() })
  db:all("UPDATE jobs SET published_version = ? WHERE id = ?", number, job.id)
  request:audit("job." .. change.kind, job.name, { version = change.version, note = change.note })
end

---@param request djlua.Request
---@param job djlua.JobRow
---@param change { kind: string, version: integer, note: string?, params: table? }
---@return integer id
local function ask(request, job, change)
  supersede_pending(job)
  store.db():insert("job_approvals", {
    job_id = job.id,
    version = change.version,
    base_version = job.published_version,
    kind = change.kind,
    state = "pending",
    note = change.note or "",
    params = json.encode(change.params or {}),
    requested_by = request.user.name,
    requested_at = store.now(),
  })
  local id = store.db():last_id()
  request:audit("approval.request", job.name, { request = id, version = change.version })
  return id
end

---@param job djlua.JobRow
---@param change { kind: string, version: integer }
local function check_change(job, change)
  jobs.refuse_archived(job)
  if change.version == job.published_version then
    refuse(409, "already_published", ("Version %d is the one that runs."):format(change.version))
  end
  if change.kind == "rollback" and not versions.was_published(job, change.version) then
    refuse(409, "never_published", ("Version %d has never been published."):format(change.version))
  end
end

---@param request djlua.Request
---@param kind "publish"|"rollback"
---@return { job: table, request: table? }
function publishing.publish(request, kind)
  local job, change, describe =
    jobs.need(request.params.id), tables.merge(request.body, { kind = kind }), catalog.describer()
  local version, by_admin = versions.need(job, change.version), request:can "admin"
  check_change(job, change)
  -- An old version may reach what an admin has since taken away, so nothing of it is opened before one agrees.
  local is_in_reach = by_admin or trials.is_in_editors_reach(job, version, describe)
  if is_in_reach then
    refuse_invalid(job, version, { params = change.params, sample = change.sample, by_admin = by_admin })
  end
  return store.transaction(function()
    local now = listing.one(job.id)
    check_change(now, change)
    if by_admin or now.needs_approval == 0 and is_in_reach and trials.is_in_editors_reach(now, version, describe) then
      put_in_force(request, now, change, describe)
      return { job = listing.one(job.id) }
    end
    local id = ask(request, now, change)
    return { job = listing.one(job.id), request = publishing.request(id) }
  end)
end

---@param id integer
---@return table
local function pending(id)
  local asked = publishing.request(id)
  if asked.state == "pending" then return asked end
  return refuse(409, "request_closed", ("The request is %s."):format(asked.state), { state = asked.state })
end

---In a transaction.
---@param request djlua.Request
---@param state string
---@return table asked As it was.
local function close(request, state)
  local asked, reply = pending(request.params.id), (request.body or {}).reply
  local sql = "UPDATE job_approvals SET state = ?, decided_by = ?, decided_at = ?, reply = ? WHERE id = ?"
  store.db():all(sql, state, request.user.name, store.now(), reply, asked.id)
  request:audit("approval." .. state, asked.job, { request = asked.id, version = asked.version })
  return asked
end

---@param request djlua.Request
---@return table
function publishing.approve(request)
  local asked, describe = pending(request.params.id), catalog.describer()
  local job = jobs.need(asked.job_id)
  refuse_invalid(job, versions.need(job, asked.version), { params = document.parse(asked.params) })
  return store.transaction(function()
    put_in_force(request, jobs.need(job.id), close(request, "approved"), describe)
    return publishing.request(asked.id)
  end)
end

---@param request djlua.Request
---@param state "declined"|"withdrawn"
---@return table
function publishing.turn_down(request, state)
  return store.transaction(function()
    if not request:can "admin" and pending(request.params.id).requested_by ~= request.user.name then
      refuse.forbidden "Only who made a request may withdraw it."
    end
    return publishing.request(close(request, state).id)
  end)
end

---Tries the requested version against the one that it would replace.
---@param request djlua.Request
---@return table
function publishing.effect(request)
  local asked, body = publishing.request(request.params.id), request.body
  local job, by_admin = jobs.need(asked.job_id), request:can "admin"
  local version = versions.need(job, asked.version)
  local base = asked.base_version and versions.need(job, asked.base_version)
  for _, one in ipairs(by_admin and {} or { version, base or nil }) do
    if not trials.is_in_editors_reach(job, one, catalog.describer()) then
      refuse(403, "admin_only", "That version has parts that an admin has since changed, so only an admin may try it.")
    end
  end
  local terms = { params = body.params or document.parse(asked.params), by_admin = by_admin and body.params ~= nil }
  return trials.try(job, version, tables.merge(body, terms), base or nil)
end

return publishing
