local databases = require "djlua.console.datasources.databases"
local paths = require "djlua.console.datasources.paths"

local TABLES = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'"

---@type djlua.SourceKind
return {
  settings = {
    paths.local_setting(
      "file",
      { "File", "On the console's machine. The first job that writes makes it, if it is missing." },
      { "文件", "位于控制台所在的机器上；若不存在，由第一个写入的任务创建。" }
    ),
  },
  read = databases.READ,
  write = databases.WRITE,
  check = function(settings) paths.refuse_home(settings, "file") end,
  admit = databases.admit,
  locate = function(settings, name) return { scheme = "sqlite", place = settings.file, options = { table = name } } end,
  folder = function() return "/" end,
  list = function(probe) return databases.list(probe, TABLES) end,
}
