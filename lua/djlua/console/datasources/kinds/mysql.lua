local databases = require "djlua.console.datasources.databases"
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

local PORT = 3306
local TABLES = [[
SELECT table_name AS name, CASE WHEN table_schema <> DATABASE() THEN table_schema END AS place
FROM information_schema.tables]]

---@type djlua.FormOption
local ZERO_DATES = {
  "zero_dates",
  "string",
  en = { "Zero dates", "What becomes of a date such as 0000-00-00: a dirty row, or null." },
  zh = { "无效日期", "0000-00-00 之类的日期：计为脏数据，或读作空值。" },
  one_of = { "dirty", "null" },
  default = "dirty",
  advanced = true,
}

---@type djlua.SourceKind
return {
  settings = {
    servers.HOST,
    servers.port(PORT),
    { "database", "string", en = { "Database" }, zh = { "数据库" }, required = true, harmless = true },
    tables.merge(servers.USER, { required = true }),
    servers.PASSWORD,
    tables.merge(databases.SCHEMAS, {
      en = { "Other databases", "A job may name their tables as database.table, and no others." },
      zh = {
        "其他数据库",
        "任务可用 database.table 指定这些库中的表，其余带点号的表名一律拒绝。",
      },
    }),
    {
      "ssl_mode",
      "string",
      en = { "TLS" },
      zh = { "TLS" },
      one_of = { "disabled", "preferred", "required", "verify_ca", "verify_identity" },
      default = "preferred",
      advanced = true,
    },
    servers.AUTHORITIES,
    servers.pem_file("ssl_cert", "Client certificate", "客户端证书"),
    servers.pem_file("ssl_key", "Client key", "客户端私钥"),
    {
      "socket",
      "string",
      en = { "Unix socket", "In place of the host." },
      zh = { "Unix 套接字", "用于代替主机。" },
      advanced = true,
      fault = servers.absolute_fault,
    },
    {
      "charset",
      "string",
      en = { "Character set" },
      zh = { "字符集" },
      default = "utf8mb4",
      harmless = true,
      advanced = true,
    },
    {
      "read_timeout",
      "duration",
      en = { "Read timeout", "The longest that the server may be silent." },
      zh = { "读取超时", "服务器最长可以多久没有响应。" },
      harmless = true,
      advanced = true,
    },
  },
  read = tables.joined(databases.READ, { ZERO_DATES }),
  write = databases.WRITE,
  admit = databases.admit,
  locate = function(settings, name)
    local options = tables.merge(servers.all_but(settings, "host", "port", "database", "schemas"), { table = name })
    return {
      scheme = "mysql",
      hosts = servers.host_and_port(settings, PORT),
      place = settings.database,
      options = options,
    }
  end,
  list = function(probe) return databases.list(probe, TABLES) end,
}
