local ffi = require "ffi"
local C = require "djlua.c"
local Scope = require "djlua.scope"
local databases = require "djlua.console.datasources.databases"
local fault = require "djlua.fault"
local json = require "djlua.std.json"
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

local PORT, TIMEOUT_MS, LONGEST_REPLY = 9200, 8000, 2 ^ 24

---@param settings table
---@param url string
---@return integer status
---@return string body
local function get(settings, url)
  return unpack(Scope.within(function(scope)
    local http = scope:hold(ffi.new "Http *[1]", function(opened) C.http_close(opened[0]) end)
    local reply = scope:hold(ffi.new "HttpReply", function(self) C.buffer_free(self.body) end) --[[@as any]]
    local login = { user = settings.user, password = settings.password, authorities = settings.ssl_ca }
    local limits = { timeout = TIMEOUT_MS, longest_reply = LONGEST_REPLY }
    fault.call(nil, C.http_open, ffi.new("HttpSettings", tables.merge(login, limits)), http)
    local headers = scope:hold(ffi.new "const char *[2]")
    headers[0] = settings.api_key and scope:hold("Authorization: ApiKey " .. settings.api_key)
    fault.call(nil, C.http_send, http[0], ffi.new("HttpRequest", { "GET", url, headers }), reply)
    return { reply.status, ffi.string(reply.body.bytes, reply.body.length) }
  end))
end

---@param settings table
---@param host string
---@return djlua.SourceEntry[]
local function list_at(settings, host)
  local scheme = (settings.ssl or settings.ssl_ca) and "https" or "http"
  local server = ("%s://%s"):format(scheme, host:find ":%d+$" and host or host .. ":" .. PORT)
  local status, body = get(settings, server .. "/_resolve/index/*")
  if status == 401 then fault.fail("%s refused the login", server) end
  if status == 403 then return {} end -- a user who may write need not be let list
  local found, entries = status == 200 and json.decode(body), {}
  if type(found) ~= "table" or not found.indices then
    fault.fail("%s answered with HTTP %d, and no list of indexes", server, status)
  end
  for _, group in ipairs { "indices", "aliases", "data_streams" } do
    for _, item in ipairs(found[group] or {}) do
      table.insert(entries, { name = item.name })
    end
  end
  return entries
end

---@type djlua.FormOption[]
local WRITE = {
  {
    "index",
    "string",
    en = { "Index", "An index, an alias or a data stream." },
    zh = { "索引", "索引、别名或数据流。" },
    required = true,
    browse = true,
  },
  {
    "id",
    "strings",
    en = { "Id", "The fields that make a document's id, so that a rerun doubles nothing." },
    zh = { "文档 ID", "组成文档 ID 的字段，使重跑不会产生重复。" },
  },
  {
    "action",
    "string",
    en = { "Action", "index replaces a document of the same id. create keeps the first, as a data stream needs." },
    zh = { "写入方式", "index 覆盖同 ID 的文档；create 保留先写入的，数据流须用它。" },
    one_of = { "index", "create" },
    default = "index",
  },
  databases.ZONE,
  {
    "mapping",
    "boolean",
    en = { "Make the index", "One that is missing is made, with the fields' types." },
    zh = { "自动建索引", "索引不存在时按字段类型创建。" },
    default = "true",
    advanced = true,
  },
  {
    "refresh",
    "boolean",
    en = { "Refresh at the end" },
    zh = { "结束时刷新" },
    default = "true",
    advanced = true,
  },
  tables.merge(databases.BATCH, { default = "5000" }),
  servers.WAIT,
}

---@type djlua.SourceKind
return {
  settings = {
    servers.hosts({ "Hosts", "As in es1:9200." }, { "节点地址", "如 es1:9200。" }),
    servers.prefix("indexes", "索引"),
    { "ssl", "boolean", en = { "HTTPS" }, zh = { "HTTPS" }, default = "false" },
    servers.USER,
    servers.PASSWORD,
    servers.secret(
      "api_key",
      { "API key", "In place of a user, in its encoded form." },
      { "API 密钥", "编码后的形式，用于代替用户名。" }
    ),
    servers.AUTHORITIES,
    {
      "pipeline",
      "string",
      en = {
        "Ingest pipeline",
        "Every document goes through it. A job cannot choose one, since it can change the index.",
      },
      zh = {
        "预处理管道",
        "所有文档都经过它。管道可以改写目标索引，因此任务不能自行指定。",
      },
      harmless = true,
      advanced = true,
    },
  },
  write = WRITE,
  admit = function(settings, index)
    return index:find "^%." and "cannot start with a dot, as the server's own do"
      or servers.prefix_fault(settings, index)
  end,
  locate = function(settings, index)
    local options = servers.all_but(settings, "hosts", "prefix")
    return {
      scheme = "elasticsearch",
      hosts = table.concat(settings.hosts, ","),
      place = index or "",
      options = options,
    }
  end,
  list = function(probe)
    local problem
    for _, host in ipairs(probe.settings.hosts) do
      local ok, result = pcall(list_at, probe.settings, host)
      if ok then return result end
      problem = problem or result
    end
    error(problem, 0)
  end,
}
