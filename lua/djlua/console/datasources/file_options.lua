-- What a job may set on a file, wherever it is kept.
local tables = require "djlua.tables"

local files = {}

local FORMATS = { "csv", "tsv", "jsonl", "json", "xlsx", "parquet", "lines" }
local DELIMITED, TABULAR = { "csv", "tsv" }, { "csv", "tsv", "xlsx" }
local TEXTUAL, JSON = { "csv", "tsv", "jsonl", "json", "lines" }, { "jsonl", "json" }

---@type djlua.FormOption
local FORMAT = {
  "format",
  "string",
  en = { "Format", "By default the file's extension or content says." },
  zh = { "格式", "默认根据扩展名或内容判断。" },
  one_of = FORMATS,
}

---@type djlua.FormOption
files.DELIMITER = {
  "delimiter",
  "string",
  en = { "Delimiter", "comma, semicolon, tab, pipe, space, or one character." },
  zh = { "分隔符", "comma、semicolon、tab、pipe、space，或单个字符。" },
  formats = DELIMITED,
  advanced = true,
}

---@type djlua.FormOption
files.QUOTE = {
  "quote",
  "string",
  en = { "Quote", "The sign that encloses a cell, or none." },
  zh = { "引号", "包围单元格的符号，或 none。" },
  one_of = { '"', "'", "none" },
  default = '"',
  formats = DELIMITED,
  advanced = true,
}

---@type djlua.FormOption
files.PATTERN = {
  "pattern",
  "string",
  en = { "Pattern", "A regular expression whose named groups are the fields of a line." },
  zh = { "正则表达式", "其中的命名分组即每行的字段。" },
  formats = { "lines" },
}

---@type djlua.FormOption
files.PARTITION = {
  "partition",
  "strings",
  en = { "Partition by", "The fields that name the folders." },
  zh = { "分区字段", "用于命名分区目录的字段。" },
}

---@type djlua.FormOption
files.FILE_SIZE = {
  "file_size",
  "size",
  en = { "File size", "A partition's file ends at about this size." },
  zh = { "文件大小", "分区内的文件达到约此大小即结束。" },
  default = "128M",
  advanced = true,
}

---@type djlua.FormOption[]
files.READ = {
  {
    "path",
    "string",
    en = { "Path", "A file, a folder or a glob such as in/*.csv, within the data source. It may hold ${bizDate}." },
    zh = { "路径", "数据源内的文件、目录或通配符（如 in/*.csv），可包含 ${bizDate}。" },
    required = true,
    browse = true,
  },
  FORMAT,
  {
    "encoding",
    "string",
    en = { "Encoding", "Such as utf-8, gbk or big5. By default it is detected." },
    zh = { "编码", "如 utf-8、gbk、big5，默认自动识别。" },
    formats = TEXTUAL,
  },
  {
    "sheet",
    "string",
    en = { "Sheet", "A name, or a number from 1. By default the first that has a table." },
    zh = { "工作表", "名称或从 1 开始的序号，默认取第一个含表格的工作表。" },
    formats = { "xlsx" },
  },
  files.PATTERN,
  files.DELIMITER,
  files.QUOTE,
  {
    "header",
    "string",
    en = { "Header", "true finds it, false says that there is none, and a number is its line." },
    zh = { "表头", "true 为自动查找，false 为没有表头，数字为表头所在的行。" },
    default = "true",
    formats = TABULAR,
    advanced = true,
  },
  {
    "footer",
    "boolean",
    en = { "Footer", "A total or a remark at the end is dirty. Off, it is read as data." },
    zh = { "识别表尾", "末尾的合计或备注计为脏数据；关闭后按数据读取。" },
    default = "true",
    formats = TABULAR,
    advanced = true,
  },
  {
    "empty_rows",
    "string",
    en = { "Empty rows" },
    zh = { "空行" },
    one_of = { "skip", "keep" },
    default = "skip",
    formats = TABULAR,
    advanced = true,
  },
  {
    "fields",
    "strings",
    en = { "Fields", "Of JSON or a watched folder. By default those of the first records." },
    zh = { "字段", "用于 JSON 或被监视的目录，默认取最初记录中的字段。" },
    advanced = true,
  },
  {
    "records",
    "string",
    en = { "Records at", "The keys that lead to the array of records, joined by dots." },
    zh = { "记录位置", "通向记录数组的键，用点号连接。" },
    formats = JSON,
    advanced = true,
  },
  {
    "columns",
    "strings",
    en = { "Columns", "Only these are read." },
    zh = { "列", "只读取这些列。" },
    formats = { "parquet" },
    advanced = true,
  },
  {
    "partitions",
    "boolean",
    en = { "Partition folders", "Folders named name=value add fields." },
    zh = { "分区目录", "名为 name=value 的目录会成为字段。" },
    advanced = true,
  },
}

---@type djlua.FormOption[]
files.WRITE = {
  {
    "path",
    "string",
    en = {
      "Path",
      "The file, within the data source. It appears whole, in place of any other. It may hold ${bizDate}.",
    },
    zh = { "路径", "数据源内的文件，完整写出后替换同名文件，可包含 ${bizDate}。" },
    required = true,
    browse = true,
  },
  FORMAT,
  {
    "encoding",
    "string",
    en = { "Encoding", "Such as utf-8 or gbk." },
    zh = { "编码", "如 utf-8、gbk。" },
    default = "utf-8",
    formats = TEXTUAL,
  },
  {
    "bom",
    "boolean",
    en = { "Byte-order mark", "Excel needs one to recognise UTF-8." },
    zh = { "写入 BOM", "Excel 需要它才能识别 UTF-8。" },
    default = "false",
    formats = TEXTUAL,
    advanced = true,
  },
  files.DELIMITER,
  {
    "header",
    "boolean",
    en = { "Header" },
    zh = { "写入表头" },
    default = "true",
    formats = TABULAR,
    advanced = true,
  },
  {
    "spreadsheet",
    "boolean",
    en = { "For spreadsheets", "Puts ' before a cell that a spreadsheet would run as a formula." },
    zh = { "防公式注入", "在会被电子表格当作公式执行的单元格前加上 '。" },
    default = "false",
    formats = DELIMITED,
    advanced = true,
  },
  {
    "sheet",
    "string",
    en = { "Sheet" },
    zh = { "工作表" },
    default = "Sheet1",
    formats = { "xlsx" },
    advanced = true,
  },
  {
    "compression",
    "string",
    en = { "Compression", "Text takes gzip or zstd, and by default its extension says. Parquet takes any." },
    zh = { "压缩", "文本可用 gzip 或 zstd，默认由扩展名决定；Parquet 均可用。" },
    one_of = { "none", "gzip", "zstd", "snappy", "lz4", "brotli" },
    formats = tables.joined(TEXTUAL, { "parquet" }),
    advanced = true,
  },
  tables.merge(files.PARTITION, { formats = { "parquet" } }),
  {
    "replace",
    "string",
    en = { "Replace", "The partitions that the run has rows for, or all of them." },
    zh = { "替换范围", "只替换本次有数据的分区，或全部分区。" },
    one_of = { "partitions", "all" },
    default = "partitions",
    formats = { "parquet" },
    advanced = true,
  },
  tables.merge(files.FILE_SIZE, { formats = { "parquet" } }),
  {
    "time_unit",
    "string",
    en = { "Time unit" },
    zh = { "时间精度" },
    one_of = { "ms", "us", "ns" },
    default = "us",
    formats = { "parquet" },
    advanced = true,
  },
}

return files
