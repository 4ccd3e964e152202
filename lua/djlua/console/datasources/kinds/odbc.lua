local databases = require "djlua.console.datasources.databases"
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

local STANDARD = "SELECT table_name AS name, table_schema AS place FROM information_schema.tables"
local ORACLE = 'SELECT table_name AS "name" FROM user_tables UNION SELECT view_name FROM user_views'

-- Where a name with no schema is usually found.
local USUAL_SCHEMAS = { "public", "dbo" }

---@param probe djlua.Probe
---@return djlua.SourceEntry[]
local function list(probe)
  local ok, entries = pcall(databases.list, probe, STANDARD)
  if not ok and tostring(entries):find "ORA%-00942" then return databases.list(probe, ORACLE) end
  if not ok then error(entries, 0) end
  for _, entry in ipairs(entries) do
    local schema, name = entry.name:match "^([^.]*)%.(.*)"
    if tables.find(USUAL_SCHEMAS, schema) then entry.name = name end
  end
  return entries
end

---@type djlua.SourceKind
return {
  settings = {
    {
      "connection",
      "string",
      en = { "Connection", "A name in odbc.ini, or a string such as Driver={...};Server=db, with no password." },
      zh = { "连接串", "odbc.ini 中的名称，或形如 Driver={...};Server=db 的连接串，不含密码。" },
      required = true,
    },
    servers.USER,
    servers.PASSWORD,
    databases.SCHEMAS,
  },
  read = databases.READ,
  write = databases.WRITE,
  admit = databases.admit,
  locate = function(settings, name)
    local options = { user = settings.user, password = settings.password, table = name }
    return { scheme = "odbc", place = settings.connection, options = options }
  end,
  list = list,
}
