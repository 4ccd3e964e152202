local ffi = require "ffi"
local C = require "djlua.c"
local servers = require "djlua.console.datasources.servers"

local PORT = 6379

---@type djlua.SourceKind|{ DICTIONARY_PREFIX: string }
local redis = { DICTIONARY_PREFIX = "djlua:dictionary:" }

redis.settings = {
  servers.HOST,
  servers.port(PORT),
  { "db", "integer", en = { "Database number" }, zh = { "数据库编号" }, default = "0", harmless = true },
  servers.USER,
  servers.PASSWORD,
  servers.prefix("hashes", "哈希"),
  {
    "dictionary_prefix",
    "string",
    en = { "Prefix of dictionaries", "A dictionary is published as the hash of this and its name." },
    zh = { "字典前缀", "字典发布为哈希，键名是此前缀加字典名。" },
    default = redis.DICTIONARY_PREFIX,
    harmless = true,
  },
}

redis.read = {
  {
    "hash",
    "string",
    en = { "Hash", "It gives the fields key and value." },
    zh = { "哈希", "读出 key 和 value 两个字段。" },
    required = true,
    browse = true,
  },
  {
    "allow_empty",
    "boolean",
    en = { "May be empty", "A hash that is not there is no error." },
    zh = { "允许为空", "哈希不存在时不报错。" },
    default = "false",
    advanced = true,
  },
  servers.WAIT,
}

redis.admit = servers.prefix_fault

function redis.locate(settings, hash)
  local options = { user = settings.user, password = settings.password, db = settings.db }
  return { scheme = "redis", hosts = servers.host_and_port(settings, PORT), place = hash or "", options = options }
end

function redis.list(probe)
  local glob, is_whole = (probe.settings.prefix or ""):gsub("[][*?\\]", "\\%0") .. "*", ffi.new "bool[1]"
  local function scan(options, names, problem)
    return C.redis_list_hashes(options, glob, probe.MOST, names, is_whole, problem)
  end
  local entries = probe:names(scan)
  return entries, not is_whole[0]
end

return redis
