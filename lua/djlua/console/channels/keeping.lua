-- Alert channels, as an admin defines and tests them.
local channels = require "djlua.console.channels"
local errand = require "djlua.console.errand"
local form = require "djlua.console.managing.form"
local json = require "djlua.json"
local option = require "djlua.console.managing.option"
local refuse = require "djlua.console.refuse"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local types = require "djlua.console.channels.types"

local keeping = {}

local register = channels.register
local TRY_SECONDS = 20

---@param db djlua.Sqlite
---@param row any
---@param for_admin boolean Only an admin sees where it goes.
---@return table
function keeping.shown(db, row, for_admin)
  return {
    name = row.name,
    type = row.type,
    description = row.description,
    is_default = row.is_default,
    jobs = register:users(db, row.name),
    revision = row.revision,
    updated_at = row.updated_at,
    host = for_admin and row.host or nil,
    settings = for_admin and form.settings_of(row) or nil,
    secrets = for_admin and form.secret_names_of(row) or nil,
  }
end

---@param type string
---@param draft table
---@param row any?
---@return djlua.Filled
local function filled_in(type, draft, row)
  local filled = form.fill(types.form(type), draft, row and form.of_row(row))
  local all = form.joined(filled)
  for _, name in ipairs(tables.names(all)) do
    -- A job would put its own parameter there, and so whoever runs it could choose the address.
    if option.has_parameter(json.encode(all[name])) then refuse.invalid(name, name .. " cannot have ${...} in it") end
  end
  if not (all.url or all.url_env or all.url_file) then
    refuse(422, "setting_needed", "url is needed", { field = "url" })
  end
  return filled
end

---@param call "check"|"send"
---@param named { name: string, type: string }
---@param filled djlua.Filled
---@return any
local function ask(call, named, filled)
  local spec = channels.spec(named, filled)
  local answer, problem = errand.try("djlua.console.channels.trying", spec, { call = call, seconds = TRY_SECONDS })
  if not problem then return answer end
  local message = form.without_secrets(problem.message, filled):gsub("^channel: ", "")
  if problem.status ~= 422 then refuse(problem.status, problem.code, message) end
  local first = message:match "^[%w_.]+"
  return refuse.invalid(option.find(types.form(named.type), first) and first or nil, message)
end

---@param named { name: string, type: string }
---@param draft table
---@param row any?
---@return table<string, djlua.SqlValue>
local function columns_of(named, draft, row)
  local filled, all = filled_in(named.type, draft, row), tables.merge({ description = "" }, row or {}, draft)
  local own =
    { host = ask("check", named, filled), description = all.description, is_default = all.is_default or false }
  return tables.merge(form.columns(filled), own)
end

---@param request djlua.Request
---@return table
function keeping.add(request)
  local draft = request.body
  local columns = tables.merge(columns_of(draft, draft), { name = draft.name, type = draft.type })
  return store.transaction(function(db)
    request:audit("channel.create", draft.name, { type = draft.type })
    return keeping.shown(db, register:add(db, columns), true)
  end)
end

---@param request djlua.Request
---@return table
function keeping.change(request)
  local draft, before = request.body, register:need(request.db, request.params.name)
  register:check_revision(before, draft.revision)
  local columns = columns_of(before, draft, before)
  return store.transaction(function(db)
    local row = register:need(db, before.name)
    register:check_revision(row, row.id == before.id and draft.revision or 0)
    request:audit("channel.update", row.name)
    return keeping.shown(db, register:change(db, row, columns), true)
  end)
end

---Sends a test by settings that need not have been saved. With a `name`, that channel's secrets may serve.
---@param db djlua.Sqlite
---@param draft table
---@return { ok: boolean, message: string? }
function keeping.test(db, draft)
  local type, row = register:tested(db, draft, "type")
  local filled = row and not draft.settings and not draft.secrets and form.of_row(row) or filled_in(type, draft, row)
  return ask("send", { name = draft.name or type, type = type }, filled)
end

return keeping
