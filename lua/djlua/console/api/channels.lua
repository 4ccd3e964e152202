local T = require "djlua.console.types"
local channels = require "djlua.console.channels"
local keeping = require "djlua.console.channels.keeping"
local shapes = require "djlua.console.managing.shapes"
local store = require "djlua.console.store"
local tables = require "djlua.tables"
local types = require "djlua.console.channels.types"

local register = channels.register

local TYPE = T.named("ChannelTypeName", T.enum(types.NAMES))

local CHANNEL = T.named(
  "Channel",
  T.object {
    name = T.string(),
    type = TYPE,
    description = T.string(),
    is_default = T.boolean { doc = "It hears of every job." },
    jobs = shapes.USERS,
    revision = T.integer(),
    updated_at = T.time(),
    host = T.optional(T.string()),
    settings = T.optional(shapes.SETTINGS),
    secrets = T.optional(T.array(T.string { doc = "The name of a secret that is set." })),
  }
)

local DRAFT = {
  description = T.optional(shapes.DESCRIPTION),
  is_default = T.optional(T.boolean()),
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
    path = "/api/channel-types",
    name = "list_channel_types",
    role = "viewer",
    summary = "The types of alert channel, and the settings of each",
    reply = T.page(T.named("ChannelType", T.object { type = TYPE, settings = T.array(shapes.OPTION) })),
    handle = function() return { items = types.shown(), total = #types.NAMES } end,
  },
  {
    method = "GET",
    path = "/api/channels",
    name = "list_channels",
    role = "viewer",
    summary = "The alert channels. Only an admin gets their settings",
    query = T.paging {},
    reply = T.page(CHANNEL),
    handle = function(request)
      return register:page(request.db, request.query, function(row) return shown(request, row) end)
    end,
  },
  {
    method = "POST",
    path = "/api/channels",
    name = "create_channel",
    role = "admin",
    summary = "Define an alert channel",
    body = T.object(tables.merge(DRAFT, { name = shapes.NAME, type = TYPE })),
    reply = CHANNEL,
    status = 201,
    slow = true,
    handle = keeping.add,
  },
  {
    method = "GET",
    path = "/api/channels/{name}",
    name = "get_channel",
    role = "viewer",
    summary = "An alert channel, and who uses it",
    reply = CHANNEL,
    handle = function(request) return shown(request, register:need(request.db, request.params.name)) end,
  },
  {
    method = "PUT",
    path = "/api/channels/{name}",
    name = "update_channel",
    role = "admin",
    summary = "Change an alert channel. A secret that is left out is kept, unless it would be sent somewhere new",
    body = T.object(tables.merge(DRAFT, { revision = shapes.REVISION })),
    reply = CHANNEL,
    slow = true,
    handle = keeping.change,
  },
  {
    method = "DELETE",
    path = "/api/channels/{name}",
    name = "delete_channel",
    role = "admin",
    summary = "Delete an alert channel that no job names",
    handle = function(request)
      store.transaction(function(db)
        register:remove(db, register:need(db, request.params.name))
        request:audit("channel.delete", request.params.name)
      end)
    end,
  },
  {
    method = "POST",
    path = "/api/channel-tests",
    name = "test_channel",
    role = "admin",
    summary = "Send a test: to a stored channel by its name, with changed settings, or with new ones",
    body = T.object {
      name = T.optional(T.string()),
      type = T.optional(TYPE),
      settings = T.optional(shapes.SETTINGS),
      secrets = T.optional(shapes.SECRETS),
    },
    reply = shapes.TEST,
    slow = true,
    handle = function(request) return keeping.test(request.db, request.body) end,
  },
}
