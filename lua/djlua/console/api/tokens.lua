local T = require "djlua.console.types"
local tables = require "djlua.tables"
local tokens = require "djlua.console.accounts.tokens"
local types = require "djlua.console.accounts.types"

local FIELDS = {
  id = T.integer(),
  name = T.string(),
  user = T.string(),
  role = types.Role,
  created_at = T.time(),
  expires_at = T.time(),
  used_at = T.nullable(T.time { doc = "To within five minutes." }),
}

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/tokens",
    name = "list_tokens",
    role = "viewer",
    summary = "Lists your tokens, or for an admin everyone's.",
    query = T.paging(),
    reply = T.page(T.named("Token", T.object(FIELDS))),
    handle = tokens.list,
  },
  {
    method = "POST",
    path = "/api/tokens",
    name = "create_token",
    role = "viewer",
    summary = "Makes a token. Its secret is in this reply alone.",
    needs_session = true,
    body = T.object {
      name = T.string { min = 1, max = 100 },
      role = types.Role,
      days = T.integer { min = 1, max = 3650, doc = "Until it expires." },
    },
    status = 201,
    reply = T.named("NewToken", T.object(tables.merge(FIELDS, { secret = T.string() }))),
    handle = function(request) return tokens.create(request, request.body) end,
  },
  {
    method = "DELETE",
    path = "/api/tokens/{id}",
    name = "revoke_token",
    role = "viewer",
    summary = "Revokes a token of yours, or for an admin anyone's.",
    params = { id = T.integer() },
    handle = function(request) tokens.revoke(request, request.params.id) end,
  },
}
