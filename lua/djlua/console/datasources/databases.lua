-- What a job may set on a database, and which tables it may name.
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

local databases = {}

local JOURNAL = "djlua_journal"

---The session only reads, but that alone does not stop SET, KILL, PRAGMA or ATTACH.
---@param sql string
---@return string?
local function query_fault(sql)
  local rest, count = sql, 1
  while count > 0 do
    rest, count = rest:gsub("^[%s(]*%-%-%s[^\r\n]*\r?\n", "")
  end
  local first = rest:lower():match "^[%s(]*([%w_]+)"
  return first ~= "select" and first ~= "with" and "must be a query, which starts with SELECT or WITH" or nil
end

---@type djlua.FormOption
databases.ZONE = {
  "zone",
  "string",
  en = { "Time zone", "That of the columns which have a time and no zone, such as Asia/Shanghai." },
  zh = { "时区", "不带时区的时间列所属的时区，如 Asia/Shanghai。" },
}

---@type djlua.FormOption
databases.STOP = {
  "stop",
  "string",
  en = { "Stop", "With end, a stream takes what is new and then ends, so it can be scheduled." },
  zh = { "停止方式", "选 end 时，流处理完新增数据即结束，因而可以定时调度。" },
  one_of = { "never", "end" },
  default = "never",
  advanced = true,
}

---@type djlua.FormOption
databases.BATCH = {
  "batch",
  "integer",
  en = { "Batch", "Rows at a time." },
  zh = { "批大小", "每批的行数。" },
  advanced = true,
}

---@type djlua.FormOption
databases.SCHEMAS = {
  "schemas",
  "strings",
  en = { "Other schemas", "A job may name their tables as schema.table. Any other name with a dot is refused." },
  zh = {
    "其他模式",
    "任务可用 schema.table 指定这些模式中的表，其余带点号的表名一律拒绝。",
  },
  harmless = true,
  advanced = true,
}

---@type djlua.FormOption[]
databases.READ = {
  { "table", "string", en = { "Table", "A table or a view." }, zh = { "表", "表或视图。" }, browse = true },
  {
    "sql",
    "text",
    en = { "Query", "A SELECT, in place of a table. Each ${name} is bound as a value." },
    zh = { "查询", "用 SELECT 语句代替表，其中的 ${name} 作为值绑定。" },
    fault = query_fault,
  },
  databases.ZONE,
  {
    "cursor",
    "string",
    en = { "Cursor", "A column that only rises. It makes the source a stream of new rows." },
    zh = { "游标列", "只增不减的列。设置后数据源成为新增行的流。" },
    advanced = true,
  },
  {
    "every",
    "duration",
    en = { "Poll every", "With a cursor." },
    zh = { "轮询间隔", "与游标列配合使用。" },
    default = "5s",
    advanced = true,
  },
  {
    "lag",
    "duration",
    en = { "Lag", "With a cursor: longer than any transaction that writes the table, or rows may be missed." },
    zh = { "延迟", "与游标列配合使用，须长于写该表的最长事务，否则可能漏行。" },
    default = "2s",
    advanced = true,
  },
  databases.STOP,
  {
    "split",
    "string",
    en = { "Split by", "The column by whose ranges it is read, or false for one query." },
    zh = { "分片列", "按该列的范围分段读取；false 表示只用一条查询。" },
    advanced = true,
  },
  {
    "connections",
    "integer",
    en = { "Connections", "The most that a split read opens." },
    zh = { "连接数", "分片读取最多打开的连接数。" },
    default = "4",
    advanced = true,
  },
  servers.WAIT,
}

---@type djlua.FormOption[]
databases.WRITE = {
  {
    "table",
    "string",
    en = { "Table", "One that is missing is made." },
    zh = { "表", "不存在时自动创建。" },
    required = true,
    browse = true,
  },
  {
    "mode",
    "string",
    en = { "Mode", "upsert updates the row that has the same key. replace makes the rows the table's whole content." },
    zh = { "写入方式", "append 追加；upsert 按键更新或插入；replace 替换整张表的内容。" },
    one_of = { "append", "upsert", "replace" },
    default = "append",
  },
  {
    "key",
    "strings",
    en = { "Key", "The fields that upsert goes by, and the primary key of a new table." },
    zh = { "键", "upsert 依据的字段，也是新表的主键。" },
  },
  databases.ZONE,
  tables.merge(databases.BATCH, { default = "16384" }),
  servers.WAIT,
}

---@param settings table
---@param name string
---@return string?
function databases.admit(settings, name)
  local schema, own = name:match "^(.*)%.([^.]*)$"
  if (own or name):lower() == JOURNAL then return "cannot be djlua's own journal" end
  if not schema or tables.find(settings.schemas or {}, schema) then return nil end
  return ('cannot be in "%s": the data source does not give that schema or database'):format(schema)
end

---@param probe djlua.Probe
---@param sql string It gives `name`, and `place` for a table that is not in the session's own schema.
---@return djlua.SourceEntry[]
function databases.list(probe, sql)
  local entries = {}
  for i, row in ipairs(probe:query(sql)) do
    entries[i] = { name = row.place and row.place .. "." .. row.name or row.name }
  end
  return entries
end

return databases
