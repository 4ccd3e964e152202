local files = require "djlua.console.datasources.file_options"
local paths = require "djlua.console.datasources.paths"
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

---@type djlua.SourceKind
return {
  settings = {
    {
      "endpoint",
      "string",
      en = { "Server", "One other than Amazon's, such as http://minio:9000." },
      zh = { "服务地址", "非 Amazon 的服务，如 http://minio:9000。" },
      fault = function(url) return url:find "[%s@?#]" and "must be such as http://minio:9000" or nil end,
    },
    { "region", "string", en = { "Region" }, zh = { "区域" }, default = "us-east-1" },
    {
      "bucket",
      "string",
      en = { "Bucket" },
      zh = { "存储桶" },
      required = true,
      fault = function(name) return not name:find "^%w[%w_.-]*$" and "must be a bucket's name alone" or nil end,
    },
    paths.REMOTE_ROOT,
    servers.secret(
      "access_key",
      { "Access key", "Without keys, those of the console's own environment are used." },
      { "Access Key", "不填密钥时使用控制台自身环境中的凭据。" }
    ),
    servers.secret("secret_key", { "Secret key" }, { "Secret Key" }),
    tables.merge(servers.secret("session_token", { "Session token" }, { "会话令牌" }), { advanced = true }),
    {
      "anonymous",
      "boolean",
      en = { "Anonymous", "Signs nothing, for a public bucket." },
      zh = { "匿名访问", "不签名，用于公开的存储桶。" },
      advanced = true,
    },
    {
      "path_style",
      "boolean",
      en = { "Path style", "The bucket is in the path, and not in the host's name. That is usual with a server." },
      zh = { "路径风格", "存储桶写在路径而非主机名中；填写了服务地址时默认如此。" },
      advanced = true,
    },
    servers.AUTHORITIES,
  },
  read = tables.joined(files.READ, { servers.WAIT }),
  write = tables.joined(files.WRITE, { servers.WAIT }),
  admit = paths.admit,
  locate = function(settings, path)
    local root = paths.joined("//" .. settings.bucket, settings.root and settings.root:match "^/*(.*)")
    return { scheme = "s3", place = paths.joined(root, path), options = servers.all_but(settings, "bucket", "root") }
  end,
  list = paths.list,
}
