local databases = require "djlua.console.datasources.databases"
local files = require "djlua.console.datasources.file_options"
local paths = require "djlua.console.datasources.paths"
local tables = require "djlua.tables"

---@type djlua.FormOption[]
local WATCHING = {
  {
    "watch",
    "string",
    en = { "Watch", "true, or how often to look, as in 30s. It makes the source a stream of new files." },
    zh = { "监视", "填 true 或检查间隔（如 30s）。设置后数据源成为新文件的流。" },
    advanced = true,
  },
  {
    "settle",
    "duration",
    en = { "Settle", "How long a watched file must stay unchanged." },
    zh = { "稳定时间", "被监视的文件须保持不变多久才读取。" },
    default = "2s",
    advanced = true,
  },
  {
    "marker",
    "string",
    en = { "Marker", "With .done, a.csv waits for a.csv.done. With _SUCCESS, every file waits for that one." },
    zh = {
      "完成标记",
      "填 .done 时 a.csv 会等待 a.csv.done；填 _SUCCESS 时所有文件都等待该文件。",
    },
    advanced = true,
    fault = function(marker) return marker:find "/" and "cannot have a /" or nil end,
  },
  {
    "tail",
    "boolean",
    en = { "Tail", "Reads the whole lines of a watched log without waiting." },
    zh = { "跟随日志", "不等文件稳定，直接读取日志中已完整的行。" },
    default = "false",
    advanced = true,
  },
  {
    "remember",
    "duration",
    en = { "Remember", "How long a watched file that has gone is still known." },
    zh = { "记忆时长", "已读文件消失后仍记得它多久。" },
    default = "7d",
    advanced = true,
  },
  databases.STOP,
}

---@type djlua.FormOption[]
local ROLLING = {
  {
    "roll_size",
    "size",
    en = { "Roll at size", "On a stream, a file is finished at this size." },
    zh = { "滚动大小", "流式写入时，文件达到此大小即结束。" },
    default = "128M",
    advanced = true,
  },
  {
    "roll_time",
    "duration",
    en = { "Roll after", "On a stream, a file is finished this long after its first row." },
    zh = { "滚动间隔", "流式写入时，文件在写入首行后经过此时间即结束。" },
    default = "1m",
    advanced = true,
  },
}

---@type djlua.SourceKind
return {
  settings = {
    paths.local_setting(
      "root",
      { "Folder", "On the console's machine. Jobs can reach only what is under it." },
      { "目录", "位于控制台所在的机器上，任务只能访问该目录之下的内容。" }
    ),
  },
  read = tables.joined(files.READ, WATCHING),
  write = tables.joined(files.WRITE, ROLLING),
  check = function(settings) paths.refuse_home(settings, "root") end,
  admit = paths.admit,
  locate = function(settings, path)
    local place = paths.joined(settings.root, path)
    return { scheme = "file", place = place, options = {} }
  end,
  folder = function(settings) return settings.root end,
  list = paths.list,
}
