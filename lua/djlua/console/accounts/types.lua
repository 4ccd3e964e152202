-- The types that the routes of sessions, users and tokens share.
local T = require "djlua.console.types"
local roles = require "djlua.console.roles"

local Role = T.named("Role", T.enum(roles.ALL))

return {
  Role = Role,
  Name = T.string { min = 1, max = 64, pattern = [[^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@-]*$]] },
  NewPassword = T.string { min = 10, max = 256 },
  User = T.named(
    "User",
    T.object {
      id = T.integer(),
      name = T.string(),
      role = Role,
      disabled = T.boolean(),
      created_at = T.time(),
      last_login_at = T.nullable(T.time()),
    }
  ),
}
