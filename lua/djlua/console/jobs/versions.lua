-- The versions of a job, none of which ever changes.
local document = require "djlua.console.jobs.document"
local intake = require "djlua.console.jobs.intake"
local json = require "djlua.json"
local privilege = require "djlua.console.jobs.privilege"
local refuse = require "djlua.console.refuse"
local sites = require "djlua.console.jobs.sites"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local versions = {}

---@class djlua.JobVersion
---@field version integer
---@field document string
---@field tree table
---@field vouched djlua.Vouched
---@field fixed table<string, true> The parameters that would steer an admin's parts.
---@field locked string[] The paths of those parts.
---@field parameters string[] All that it names.

local LISTED = [[
  SELECT v.version, v.note, v.author, v.created_at, v.version IS j.published_version AS is_published,
    EXISTS (SELECT 1 FROM job_publications p WHERE p.job_id = j.id AND p.version = v.version) AS was_published %s
  FROM job_versions v JOIN jobs j ON j.id = v.job_id WHERE j.id = ? ]]

---@param job djlua.JobRow
---@param number integer?  By default its latest.
---@return djlua.JobVersion
function versions.need(job, number)
  local sql = LISTED:format ", v.document, v.facts" .. "AND v.version = ?"
  local row = store.db():first(sql, job.id, number or job.latest_version) or refuse.missing "version"
  return tables.merge(row, document.parse(row.facts), { tree = document.parse(row.document) })
end

---@param job djlua.JobRow
---@param page { limit: integer, offset: integer }
---@return { items: table[], total: integer } # The newest first.
function versions.list(job, page)
  local sql = LISTED:format "" .. "ORDER BY v.version DESC LIMIT ? OFFSET ?"
  return { items = store.db():all(sql, job.id, page.limit, page.offset), total = job.latest_version }
end

---@param job djlua.JobRow
---@param number integer
---@return boolean
function versions.was_published(job, number)
  return store.db():first("SELECT 1 AS one FROM job_publications WHERE job_id = ? AND version = ?", job.id, number)
    ~= nil
end

---@param version { tree: table, vouched: djlua.Vouched }? Or none, for an empty document.
---@param describe djlua.Describe
---@return djlua.Vetted
function versions.vetted(version, describe)
  local tree = version and version.tree or {}
  return { tree = tree, sites = sites.of(tree, describe), vouched = version and version.vouched or {} }
end

---Raises unless this user may make that document of that version.
---@param tree table
---@param base djlua.JobVersion?
---@param by_admin boolean
---@param describe djlua.Describe
---@return djlua.Vetted
function versions.vet(tree, base, by_admin, describe)
  local old, new = versions.vetted(base, describe), { tree = tree, sites = sites.of(tree, describe) }
  local message, path = privilege.trespass(old, new)
  if message and not by_admin then refuse(403, "admin_only", message, { field = "document", path = path }) end
  intake.refuse_secrets(tree, new.sites)
  return tables.merge(new, { vouched = privilege.vouch(new.sites, old, by_admin) })
end

---@param tree table
---@return string[]
function versions.parameters_of(tree)
  local names = tables.merge(privilege.defaults_of(tree))
  document.walk(tree, function(part, path)
    local pattern = tostring(part.pattern)
    for key, value in pairs(path ~= "/layout" and part or {}) do
      for _, name in ipairs(type(value) == "string" and privilege.parameters_in(value) or {}) do
        local is_group = name:find "^%d+$" or pattern:find("%(%?P?[<']" .. name:gsub("%p", "%%%0") .. "[>']")
        if not is_group then names[name:match "^system%.[%a.]+" or name] = true end
      end
      local code = (key == "code" or key == "script") and type(value) == "string" and value or ""
      for name in code:gmatch "%f[%w]param%s*%(?%s*[\"']([^\"']+)" do
        names[name] = true
      end
    end
    return path == "/layout"
  end)
  return tables.names(names)
end

---@param vetted djlua.Vetted
---@return string
local function facts_of(vetted)
  local locked = json.array {}
  for _, site in ipairs(vetted.sites) do
    if privilege.is_needed(site) and vetted.vouched[privilege.digest(site)] then table.insert(locked, site.path) end
  end
  return json.encode {
    vouched = vetted.vouched,
    fixed = privilege.fixed_parameters(vetted.sites),
    locked = locked,
    parameters = json.array(versions.parameters_of(vetted.tree)),
  }
end

---@param site djlua.Site
---@return string? kind
---@return any name
local function use_at(site)
  if site.kind == "alert" then return "channel", site.value end
  if site.key == "name" and site.entry then return "pack", site.entry.pack end
  local kind = site.kind == "endpoint" and sites.reference_kind(site.value) or nil
  return kind, kind and site.value[kind]
end

---In a transaction.
---@param job djlua.JobRow As it is in that.
---@param vetted djlua.Vetted
---@param author string
---@param note string?
---@return integer version
function versions.add(job, vetted, author, note)
  local db, number, now = store.db(), job.latest_version + 1, store.now()
  db:insert("job_versions", {
    job_id = job.id,
    version = number,
    is_script = vetted.tree.script ~= nil,
    note = note or "",
    author = author,
    created_at = now,
    facts = facts_of(vetted),
    document = json.encode(vetted.tree),
  })
  for _, site in ipairs(vetted.sites) do
    local kind, name = use_at(site)
    if type(name) == "string" then
      db:all("INSERT OR IGNORE INTO job_uses VALUES (?, ?, ?, ?)", job.id, number, kind, name)
    end
  end
  db:all("UPDATE jobs SET latest_version = ?, updated_at = ?, updated_by = ? WHERE id = ?", number, now, author, job.id)
  return number
end

return versions
