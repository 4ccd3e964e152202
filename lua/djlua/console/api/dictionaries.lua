local T = require "djlua.console.types"
local dictionaries = require "djlua.console.dictionaries"
local entries = require "djlua.console.dictionaries.entries"
local keeping = require "djlua.console.dictionaries.keeping"
local shapes = require "djlua.console.managing.shapes"

local register = dictionaries.register

local FILE_TYPES = { csv = "text/csv", xlsx = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" }
local REDIS = T.optional(T.nullable(T.string { doc = "The Redis data source to publish it to." }))
local VALUE = T.nullable(T.string { max = entries.LONGEST_VALUE })

local PUBLICATION = T.named(
  "Publication",
  T.object {
    datasource = T.string(),
    hash = T.string(),
    state = T.enum { "pending", "published", "failed" },
    published_at = T.nullable(T.time()),
    error = T.nullable(T.string { doc = "Of the last try. One that fails is made again, within a minute." }),
    failures = T.integer(),
  }
)

local DICTIONARY = T.named(
  "Dictionary",
  T.object {
    name = T.string(),
    description = T.string(),
    entries = T.integer(),
    revision = T.integer(),
    updated_at = T.time(),
    updated_by = T.string(),
    jobs = shapes.USERS,
    publication = T.nullable(PUBLICATION),
  }
)

local CHANGE = T.named(
  "EntryChange",
  T.object({ code = T.string { min = 1, max = entries.LONGEST_CODE }, value = VALUE, was = VALUE }, {
    doc = "`was` is the value as it was read, or null for a new entry. A null `value` removes the entry.",
  })
)

---@param request djlua.Request
---@return any
local function asked_for(request) return register:need(request.db, request.params.name) end

return {
  {
    method = "GET",
    path = "/api/dictionaries",
    name = "list_dictionaries",
    role = "viewer",
    summary = "The dictionaries",
    query = T.paging {},
    reply = T.page(DICTIONARY),
    handle = function(request)
      return register:page(request.db, request.query, function(row) return keeping.shown(request.db, row) end)
    end,
  },
  {
    method = "POST",
    path = "/api/dictionaries",
    name = "create_dictionary",
    role = "editor",
    summary = "Make an empty dictionary",
    body = T.object { name = shapes.NAME, description = T.optional(shapes.DESCRIPTION), redis = REDIS },
    reply = DICTIONARY,
    status = 201,
    handle = keeping.add,
  },
  {
    method = "GET",
    path = "/api/dictionaries/{name}",
    name = "get_dictionary",
    role = "viewer",
    summary = "A dictionary, who uses it, and whether Redis has it",
    reply = DICTIONARY,
    handle = function(request) return keeping.shown(request.db, asked_for(request)) end,
  },
  {
    method = "PATCH",
    path = "/api/dictionaries/{name}",
    name = "update_dictionary",
    role = "editor",
    summary = "Change a dictionary's description, or where it is published",
    body = T.object { revision = shapes.REVISION, description = T.optional(shapes.DESCRIPTION), redis = REDIS },
    reply = DICTIONARY,
    handle = keeping.describe,
  },
  {
    method = "DELETE",
    path = "/api/dictionaries/{name}",
    name = "delete_dictionary",
    role = "editor",
    summary = "Delete a dictionary that no job uses. Its hash in Redis stays",
    handle = keeping.remove,
  },
  {
    method = "GET",
    path = "/api/dictionaries/{name}/entries",
    name = "list_dictionary_entries",
    role = "editor",
    summary = "The entries, in the order of their codes",
    query = T.paging { search = T.optional(T.string { max = 500, doc = "A part of a code or a value." }) },
    reply = T.page(T.named("DictionaryEntry", T.object { code = T.string(), value = T.string() })),
    handle = function(request)
      return request.db:snapshot(function() return entries.page(request.db, asked_for(request), request.query) end)
    end,
  },
  {
    method = "PATCH",
    path = "/api/dictionaries/{name}/entries",
    name = "change_dictionary_entries",
    role = "editor",
    summary = "Add, change and remove entries: all of them, or none",
    body = T.object { changes = T.array(CHANGE, { min = 1, max = 10000 }) },
    reply = DICTIONARY,
    handle = keeping.change_entries,
  },
  {
    method = "POST",
    path = "/api/dictionaries/{name}/import",
    name = "import_dictionary",
    role = "editor",
    summary = "Take the entries of a CSV or xlsx file: all of them, or none",
    query = {
      revision = shapes.REVISION,
      mode = T.enum({ "merge", "replace" }, { doc = "With replace, entries that the file lacks are removed." }),
      header = T.boolean { default = true, doc = "The first line names the columns." },
      code_column = T.optional(T.string { doc = "Needed unless there are just two columns." }),
      value_column = T.optional(T.string()),
    },
    upload = { limit = 32 * 2 ^ 20 },
    reply = DICTIONARY,
    slow = true,
    handle = keeping.import,
  },
  {
    method = "GET",
    path = "/api/dictionaries/{name}/download",
    name = "download_dictionary",
    role = "editor",
    summary = "The entries as a file. In CSV, a cell that a spreadsheet would run starts with an apostrophe",
    query = { format = T.enum({ "csv", "xlsx" }, { default = "xlsx" }) },
    download = { FILE_TYPES.xlsx, FILE_TYPES.csv },
    slow = true,
    handle = function(request)
      local row, format = asked_for(request), request.query.format
      return { text = keeping.export(row, format), name = row.name .. "." .. format, type = FILE_TYPES[format] }
    end,
  },
  {
    method = "POST",
    path = "/api/dictionaries/{name}/publish",
    name = "publish_dictionary",
    role = "editor",
    summary = "Send it to Redis again, as after the server has lost its data",
    reply = DICTIONARY,
    handle = keeping.publish_again,
  },
}
