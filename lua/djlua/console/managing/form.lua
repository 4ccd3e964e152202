-- The settings and secrets of a data source or a channel, as an admin gives them and as they are stored.
--
-- A stored secret is kept when an edit leaves it out, but only while it would go where it went. Or else whoever may
-- edit could read it, by pointing the host at a server of their own.
local json = require "djlua.std.json"
local option = require "djlua.console.managing.option"
local refuse = require "djlua.console.refuse"
local sealing = require "djlua.console.sealing"
local secrets = require "djlua.secrets"
local tables = require "djlua.tables"

local form = {}

---@class djlua.Filled
---@field settings table<string, any>
---@field secrets table<string, string>

---@param text string
---@return boolean
local function holds_password(text)
  local lower = text:lower()
  for name in lower:gmatch "([%w_]+)%s*=" do
    if secrets.is_name(name) or name:find "token$" then return true end
  end
  return lower:find "^[%w+.-]*:?//[^/]*@" ~= nil or secrets.hide(text) ~= text
end

---@param declared djlua.FormOption
---@param value any
---@return any # Nil for one that is left empty.
local function checked(declared, value)
  local name = declared[1]
  if value == "" or value == json.null or type(value) == "table" and next(value) == nil then return nil end
  if
    not option.is_secret(declared) and holds_password(type(value) == "table" and json.encode(value) or tostring(value))
  then
    local message = ("%s seems to hold a login or a password: give those in their own fields"):format(name)
    refuse(422, "password_in_setting", message, { field = name })
  end
  local problem = option.fault(declared, value)
  if problem then refuse.invalid(name, problem) end
  return option.typed(declared, value)
end

---@param declared djlua.FormOption[]
---@param given table<string, any>?
---@param are_secrets boolean
---@return table<string, any>
local function read(declared, given, are_secrets)
  local values = {}
  for _, name in ipairs(tables.names(given or {})) do
    local one = option.need(declared, name, 'there is no setting "%s"')
    if option.is_secret(one) ~= are_secrets then
      refuse.invalid(name, ("%s goes in %s"):format(name, are_secrets and "settings" or "secrets"))
    end
    values[name] = checked(one, (given or {})[name])
  end
  return values
end

---@param declared djlua.FormOption[]
---@param new djlua.Filled With only the secrets that were given.
---@param old djlua.Filled
---@return string? # A setting whose change may send secrets elsewhere.
local function redirection(declared, new, old)
  for _, one in ipairs(declared) do
    local name, before, after = one[1], old.settings[one[1]], new.settings[one[1]]
    if option.is_secret(one) then
      before, after = old.secrets[name], new.secrets[name] or old.secrets[name]
    end
    if not one.harmless and json.encode(before) ~= json.encode(after) then return name end
  end
  return nil
end

---@param declared djlua.FormOption[]
---@param given { settings: table?, secrets: table? } A secret that is null or empty is taken away.
---@param stored djlua.Filled?
---@return djlua.Filled
function form.fill(declared, given, stored)
  local filled = { settings = read(declared, given.settings, false), secrets = read(declared, given.secrets, true) }
  local changed = stored and redirection(declared, filled, stored)
  for _, name in ipairs(tables.names(stored and stored.secrets or {})) do
    if (given.secrets or {})[name] == nil then
      if changed then
        local message = ("%s has changed, so the stored %s cannot be used: give it again"):format(changed, name)
        refuse(422, "secret_needed", message, { field = name })
      end
      filled.secrets[name] = assert(stored).secrets[name]
    end
  end
  local all = form.joined(filled)
  for _, one in ipairs(declared) do
    if one.required and all[one[1]] == nil then
      refuse(422, "setting_needed", one[1] .. " is needed", { field = one[1] })
    end
  end
  return filled
end

---@param filled djlua.Filled
---@return table<string, any>
function form.joined(filled) return tables.merge(filled.settings, filled.secrets) end

---@param filled djlua.Filled
---@return { settings: string, sealed: string, secret_names: string } # The columns of its row.
function form.columns(filled)
  return {
    settings = json.encode(filled.settings),
    sealed = sealing.seal(json.encode(filled.secrets)),
    secret_names = json.encode(json.array(tables.names(filled.secrets))),
  }
end

---@param row { settings: string }
---@return table<string, any> # Plain data.
function form.settings_of(row)
  local settings = json.decode(row.settings)
  for name, value in pairs(settings) do
    if type(value) == "table" then settings[name] = { unpack(value) } end
  end
  return settings
end

---@param row { secret_names: string }
---@return string[]
function form.secret_names_of(row) return (json.decode(row.secret_names)) end

---@param row { settings: string, sealed: string }
---@return djlua.Filled
function form.of_row(row)
  local opened = json.decode(sealing.open(row.sealed))
  return { settings = form.settings_of(row), secrets = opened }
end

---For what a driver or a server has said, which may repeat what it was sent.
---@param text string
---@param filled djlua.Filled
---@return string
function form.without_secrets(text, filled)
  local pieces = {}
  for _, secret in pairs(filled.secrets) do
    table.insert(pieces, secret)
  end
  tables.sort_down(pieces, string.len)
  return require("djlua.alerts.credentials").hide(text, pieces)
end

return form
