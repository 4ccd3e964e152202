local T = require "djlua.console.types"
local datasources = require "djlua.console.datasources"
local keeping = require "djlua.console.datasources.keeping"
local kinds = require "djlua.console.datasources.kinds"
local shapes = require "djlua.console.managing.shapes"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local KIND = T.named("SourceKindName", T.enum(kinds.NAMES))
local OPTIONS = T.array(shapes.OPTION)

local SOURCE_KIND = T.named(
  "SourceKind",
  T.object { kind = KIND, settings = OPTIONS, read = T.optional(OPTIONS), write = T.optional(OPTIONS) }
)

local DATA_SOURCE = T.named(
  "DataSource",
  T.object {
    name = T.string(),
    kind = KIND,
    description = T.string(),
    read_only = T.boolean(),
    allows_sql = T.boolean(),
    can_read = T.boolean(),
    can_write = T.boolean(),
    takes_dictionaries = T.boolean(),
    jobs = shapes.USERS,
    dictionaries = T.array(T.string()),
    revision = T.integer(),
    updated_at = T.time(),
    settings = T.optional(shapes.SETTINGS),
    secrets = T.optional(T.array(T.string { doc = "The name of a secret that is set." })),
  }
)

local ENTRY = T.named(
  "SourceEntry",
  T.object { name = T.string(), path = T.string(), is_folder = T.boolean(), size = T.optional(T.integer()) }
)

local DRAFT = {
  description = T.optional(shapes.DESCRIPTION),
  read_only = T.optional(T.boolean()),
  allows_sql = T.optional(T.boolean()),
  settings = shapes.SETTINGS,
  secrets = T.optional(shapes.SECRETS),
}

---@param request djlua.Request
---@param row any
---@return table
local function shown(request, row) return keeping.shown(request.db, row, request:can "admin") end

return {
  {
    method = "GET",
    path = "/api/datasource-kinds",
    name = "list_datasource_kinds",
    role = "viewer",
    summary = "The kinds of data source: the settings of each, and the options that a job may set",
    reply = T.page(SOURCE_KIND),
    handle = function() return { items = keeping.kinds(), total = #kinds.NAMES } end,
  },
  {
    method = "GET",
    path = "/api/datasources",
    name = "list_datasources",
    role = "viewer",
    summary = "The data sources. Only an admin gets their settings",
    query = T.paging {},
    reply = T.page(DATA_SOURCE),
    handle = function(request)
      return datasources.register:page(request.db, request.query, function(row) return shown(request, row) end)
    end,
  },
  {
    method = "POST",
    path = "/api/datasources",
    name = "create_datasource",
    role = "admin",
    summary = "Define a data source",
    body = T.object(tables.merge(DRAFT, { name = shapes.NAME, kind = KIND })),
    reply = DATA_SOURCE,
    status = 201,
    handle = function(request)
      return store.transaction(function(db)
        request:audit("datasource.create", request.body.name, { kind = request.body.kind })
        return shown(request, keeping.add(db, request.body))
      end)
    end,
  },
  {
    method = "GET",
    path = "/api/datasources/{name}",
    name = "get_datasource",
    role = "viewer",
    summary = "A data source, and who uses it",
    reply = DATA_SOURCE,
    handle = function(request) return shown(request, datasources.register:need(request.db, request.params.name)) end,
  },
  {
    method = "PUT",
    path = "/api/datasources/{name}",
    name = "update_datasource",
    role = "admin",
    summary = "Change a data source. A secret that is left out is kept, unless it would be sent somewhere new",
    body = T.object(tables.merge(DRAFT, { revision = shapes.REVISION })),
    reply = DATA_SOURCE,
    handle = function(request)
      return store.transaction(function(db)
        request:audit("datasource.update", request.params.name)
        return shown(request, keeping.change(db, request.params.name, request.body))
      end)
    end,
  },
  {
    method = "DELETE",
    path = "/api/datasources/{name}",
    name = "delete_datasource",
    role = "admin",
    summary = "Delete a data source that nothing uses",
    handle = function(request)
      store.transaction(function(db)
        keeping.remove(db, request.params.name)
        request:audit("datasource.delete", request.params.name)
      end)
    end,
  },
  {
    method = "GET",
    path = "/api/datasources/{name}/entries",
    name = "list_datasource_entries",
    role = "editor",
    summary = "The first 1,000 files, tables, topics, indexes or hashes that a job may name",
    query = { path = T.optional(T.string { max = 4096, doc = "A folder, within the data source." }) },
    reply = T.object { items = T.array(ENTRY), truncated = T.boolean() },
    slow = true,
    handle = function(request) return keeping.entries(request.db, request.params.name, request.query.path or "") end,
  },
  {
    method = "POST",
    path = "/api/datasource-tests",
    name = "test_datasource",
    role = "admin",
    summary = "Try to connect: to a stored data source by its name, with changed settings, or with new ones",
    body = T.object {
      name = T.optional(T.string()),
      kind = T.optional(KIND),
      settings = T.optional(shapes.SETTINGS),
      secrets = T.optional(shapes.SECRETS),
    },
    reply = shapes.TEST,
    slow = true,
    handle = function(request) return keeping.test(request.db, request.body) end,
  },
}
