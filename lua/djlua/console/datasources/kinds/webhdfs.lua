local files = require "djlua.console.datasources.file_options"
local paths = require "djlua.console.datasources.paths"
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

---@type djlua.SourceKind
return {
  settings = {
    servers.hosts(
      { "Name nodes", "Each with its HTTP port, as in namenode:9870." },
      { "NameNode", "每个都带 HTTP 端口，如 namenode:9870。" }
    ),
    tables.merge(paths.REMOTE_ROOT, { required = true }),
    servers.USER,
    servers.secret(
      "delegation_token",
      { "Delegation token", "In place of the user. Kerberos is not supported." },
      { "委托令牌", "用于代替用户名。不支持 Kerberos。" }
    ),
    { "ssl", "boolean", en = { "HTTPS" }, zh = { "HTTPS" }, default = "false" },
    servers.AUTHORITIES,
  },
  read = tables.joined(files.READ, { servers.WAIT }),
  write = tables.joined(files.WRITE, { servers.WAIT }),
  admit = paths.admit,
  locate = function(settings, path)
    local root = ("//%s/%s"):format(table.concat(settings.hosts, ","), settings.root:match "^/*(.*)")
    return {
      scheme = settings.ssl and "swebhdfs" or "webhdfs",
      place = paths.joined(root, path),
      options = servers.all_but(settings, "hosts", "root", "ssl"),
    }
  end,
  list = paths.list,
}
