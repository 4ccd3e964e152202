local T = require "djlua.console.types"
local login = require "djlua.console.accounts.login"
local sessions = require "djlua.console.accounts.sessions"
local setup = require "djlua.console.accounts.setup"
local tables = require "djlua.tables"
local types = require "djlua.console.accounts.types"
local users = require "djlua.console.accounts.users"

local Session = T.named(
  "Session",
  T.object {
    setup_needed = T.boolean(),
    user = T.nullable(types.User),
    csrf_token = T.nullable(T.string { doc = "Send it as X-CSRF-Token with any method but GET." }),
    version = T.string(),
  }
)

---@param request djlua.Request
---@return table
local function session_of(request)
  local user = request.user
  return {
    setup_needed = not users.exist(),
    user = user and tables.merge(users.get(user.id), { role = user.role }),
    csrf_token = user and user.session and sessions.csrf_token(user.session),
    version = require("djlua").version,
  }
end

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/session",
    name = "get_session",
    role = "anyone",
    summary = "Says who is calling, if anyone.",
    reply = Session,
    handle = session_of,
  },
  {
    method = "POST",
    path = "/api/session",
    name = "log_in",
    role = "anyone",
    summary = "Logs in, and sets the session's cookie.",
    hashes = true,
    body = T.object { name = T.string { min = 1, max = 256 }, password = T.string { min = 1, max = 256 } },
    reply = Session,
    handle = function(request)
      login.enter(request, request.body.name, request.body.password)
      return session_of(request)
    end,
  },
  {
    method = "DELETE",
    path = "/api/session",
    name = "log_out",
    role = "viewer",
    summary = "Logs out.",
    needs_session = true,
    handle = sessions.close,
  },
  {
    method = "POST",
    path = "/api/setup",
    name = "set_up",
    role = "anyone",
    summary = "Makes or recovers an admin with the token of a one-time link, and logs in.",
    hashes = true,
    body = T.object { token = T.string { max = 256 }, name = types.Name, password = types.NewPassword },
    reply = Session,
    handle = function(request)
      setup.redeem(request, request.body)
      return session_of(request)
    end,
  },
  {
    method = "PUT",
    path = "/api/account/password",
    name = "change_password",
    role = "viewer",
    summary = "Changes your own password, and ends your other sessions.",
    hashes = true,
    needs_session = true,
    body = T.object { current_password = T.string { max = 256 }, password = types.NewPassword },
    handle = function(request) login.change_password(request, request.body.current_password, request.body.password) end,
  },
}
