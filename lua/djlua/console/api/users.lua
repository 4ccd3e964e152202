local T = require "djlua.console.types"
local audit = require "djlua.console.audit"
local types = require "djlua.console.accounts.types"
local users = require "djlua.console.accounts.users"

local ID = { id = T.integer() }

local AuditEntry = T.named(
  "AuditEntry",
  T.object {
    id = T.integer(),
    at = T.time(),
    user = T.nullable(T.string()),
    token = T.nullable(T.string { doc = "The name of the token that was used." }),
    address = T.nullable(T.string()),
    action = T.string(),
    subject = T.nullable(T.string()),
    details = T.map(T.any()),
  }
)

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/users",
    name = "list_users",
    role = "admin",
    summary = "Lists the users, by name.",
    query = T.paging(),
    reply = T.page(types.User),
    handle = function(request) return users.list(request.query) end,
  },
  {
    method = "POST",
    path = "/api/users",
    name = "create_user",
    role = "admin",
    summary = "Adds a user.",
    hashes = true,
    body = T.object { name = types.Name, role = types.Role, password = types.NewPassword },
    status = 201,
    reply = types.User,
    handle = function(request) return users.create(request, request.body) end,
  },
  {
    method = "PATCH",
    path = "/api/users/{id}",
    name = "update_user",
    role = "admin",
    summary = "Changes a user's role, or disables or enables the user.",
    params = ID,
    body = T.object { role = T.optional(types.Role), disabled = T.optional(T.boolean()) },
    reply = types.User,
    handle = function(request) return users.update(request, request.params.id, request.body) end,
  },
  {
    method = "PUT",
    path = "/api/users/{id}/password",
    name = "reset_password",
    role = "admin",
    summary = "Sets a user's password, and ends that user's sessions and tokens.",
    hashes = true,
    params = ID,
    body = T.object { password = types.NewPassword },
    handle = function(request) users.reset_password(request, request.params.id, request.body.password) end,
  },
  {
    method = "GET",
    path = "/api/audit",
    name = "list_audit",
    role = "admin",
    summary = "Lists who changed what, the latest first.",
    query = T.paging {
      user = T.optional(T.string()),
      action = T.optional(T.string { doc = "Such as job.publish, or job for all that start so." }),
      subject = T.optional(T.string()),
    },
    reply = T.page(AuditEntry),
    handle = function(request) return audit.list(request.query) end,
  },
}
