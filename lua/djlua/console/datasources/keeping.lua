-- Data sources, as an admin defines and tests them.
local Aliases = require "djlua.console.datasources.aliases"
local datasources = require "djlua.console.datasources"
local errand = require "djlua.console.errand"
local form = require "djlua.console.managing.form"
local kinds = require "djlua.console.datasources.kinds"
local option = require "djlua.console.managing.option"
local publishing = require "djlua.console.dictionaries.publishing"
local refuse = require "djlua.console.refuse"
local tables = require "djlua.tables"

local keeping = {}

local register = datasources.register
local PROBE_SECONDS = 15

---@class djlua.SourceDraft
---@field name string?
---@field kind string?
---@field revision integer?
---@field description string?
---@field read_only boolean?
---@field allows_sql boolean?
---@field settings table<string, any>
---@field secrets table<string, any>?

---@return table[]
function keeping.kinds()
  local items = {}
  for i, name in ipairs(kinds.NAMES) do
    local kind = kinds.get(name)
    local settings, read, write = option.shown(kind.settings), option.shown(kind.read), option.shown(kind.write)
    items[i] = { kind = name, settings = settings, read = read, write = write }
  end
  return items
end

---@param db djlua.Sqlite
---@param row any
---@param for_admin boolean Only an admin sees where it is.
---@return table
function keeping.shown(db, row, for_admin)
  local kind = kinds.get(row.kind)
  return {
    name = row.name,
    kind = row.kind,
    description = row.description,
    read_only = row.read_only,
    allows_sql = row.allows_sql,
    can_read = kind.read ~= nil,
    can_write = kind.write ~= nil and row.read_only == 0,
    takes_dictionaries = publishing.can_go_to(row),
    jobs = register:users(db, row.name),
    dictionaries = publishing.names_at(db, row),
    revision = row.revision,
    updated_at = row.updated_at,
    settings = for_admin and form.settings_of(row) or nil,
    secrets = for_admin and form.secret_names_of(row) or nil,
  }
end

---@param name string Of the kind.
---@param draft djlua.SourceDraft
---@param row any? The stored one.
---@return djlua.Filled
local function filled_in(name, draft, row)
  local kind = kinds.get(name)
  local filled = form.fill(kind.settings, draft, row and form.of_row(row))
  if kind.check then kind.check(filled.settings) end
  return filled
end

---@param name string Of the kind.
---@param draft djlua.SourceDraft
---@param row any?
---@return table<string, djlua.SqlValue>
local function columns_of(name, draft, row)
  if draft.allows_sql and not option.find(kinds.get(name).read or {}, "sql") then
    refuse.invalid("allows_sql", ("a data source of the kind %s takes no sql"):format(name))
  end
  local before = row or { description = "", read_only = false, allows_sql = false }
  local columns = form.columns(filled_in(name, draft, row))
  for _, key in ipairs { "description", "read_only", "allows_sql" } do
    columns[key] = tables.merge(before, draft)[key]
  end
  return columns
end

---@param db djlua.Sqlite
---@param draft djlua.SourceDraft
---@return any row
function keeping.add(db, draft)
  return register:add(db, tables.merge(columns_of(assert(draft.kind), draft), { name = draft.name, kind = draft.kind }))
end

---@param db djlua.Sqlite
---@param name string
---@param draft djlua.SourceDraft
---@return any row
function keeping.change(db, name, draft)
  local row = register:need(db, name)
  register:check_revision(row, assert(draft.revision))
  row = register:change(db, row, columns_of(row.kind, draft, row))
  publishing.start_again(db, row)
  return row
end

---@param db djlua.Sqlite
---@param name string
function keeping.remove(db, name)
  local row = register:need(db, name)
  local dictionaries = publishing.names_at(db, row)
  if #dictionaries > 0 then
    local message = ("These dictionaries are published to it: %s."):format(table.concat(dictionaries, ", "))
    refuse(409, "in_use", message, { dictionaries = dictionaries })
  end
  register:remove(db, row)
end

---@param row { name: string, kind: string }
---@param filled djlua.Filled
---@param path string
---@return table? listing
---@return string? problem
local function probe(row, filled, path)
  local input = { terms = datasources.terms(row, filled, "read"), path = path }
  local listing, trouble =
    errand.try("djlua.console.datasources.probe", input, { call = "list", seconds = PROBE_SECONDS })
  if not trouble then return listing end
  if trouble.code == "errand_busy" then refuse(trouble.status, trouble.code, trouble.message) end
  if trouble.code == "errand_timeout" then return nil, ("there was no answer in %d seconds"):format(PROBE_SECONDS) end
  return nil, form.without_secrets(trouble.message:gsub(" %(tried for [^)]*%)$", ""), filled)
end

---Tries settings that need not have been saved. With a `name`, that data source's secrets may serve.
---@param db djlua.Sqlite
---@param draft djlua.SourceDraft
---@return { ok: boolean, message: string? }
function keeping.test(db, draft)
  local kind, row = register:tested(db, draft, "kind")
  local filled = row and not draft.settings and not draft.secrets and form.of_row(row) or filled_in(kind, draft, row)
  local listing, problem = probe({ name = draft.name or kind, kind = kind }, filled, "")
  return { ok = listing ~= nil, message = problem }
end

---@param db djlua.Sqlite
---@param name string
---@param path string
---@return { items: djlua.SourceEntry[], truncated: boolean }
function keeping.entries(db, name, path)
  local row = register:need(db, name)
  local filled = form.of_row(row)
  local listing, problem = probe(row, filled, (path:gsub("(.)/+$", "%1")))
  if listing then return listing end
  local message = Aliases.of_source(datasources.terms(row, filled, "read")):in_text(assert(problem))
  return refuse(422, "cannot_list", message, { field = "path" })
end

return keeping
