local T = require "djlua.console.types"
local packs = require "djlua.console.packs"
local shapes = require "djlua.console.managing.shapes"

local PACK = T.named(
  "Pack",
  T.object {
    name = T.string(),
    origin = T.enum(
      { "builtin", "console", "machine" },
      { doc = "`machine` is a rock installed outside the console." }
    ),
    version = T.nullable(T.string()),
    installed_at = T.nullable(T.time()),
    installed_by = T.nullable(T.string()),
    jobs = shapes.USERS,
  }
)

local MEMBER = T.named(
  "PackMember",
  T.object {
    name = T.string(),
    kind = T.enum { "rule", "check", "source", "target" },
    summary = T.string(),
    details = T.string(),
    options = T.array(T.object { name = T.string(), takes = T.string(), default = T.string(), doc = T.string() }),
    examples = T.string { doc = "As `djlua rules` prints them." },
  }
)

return {
  {
    method = "GET",
    path = "/api/packs",
    name = "list_packs",
    role = "viewer",
    summary = "The packs of rules, built in and installed",
    reply = T.page(PACK),
    handle = function(request) return packs.list(request.db) end,
  },
  {
    method = "POST",
    path = "/api/packs",
    name = "install_pack",
    role = "admin",
    summary = "Install a rock, if all its examples hold. It replaces any other version of the pack",
    query = { file = T.string { max = 200, doc = "The rock's name, such as djlua-rules-acme-0.1.0-1.all.rock." } },
    upload = { limit = 32 * 2 ^ 20 },
    reply = PACK,
    status = 201,
    slow = true,
    handle = packs.install,
  },
  {
    method = "GET",
    path = "/api/packs/{name}",
    name = "get_pack",
    role = "viewer",
    summary = "What a pack holds, with docs and examples, and what of it does not load",
    reply = T.object { members = T.array(MEMBER), problems = T.array(T.string()) },
    slow = true,
    handle = function(request) return packs.contents(request.params.name) end,
  },
  {
    method = "DELETE",
    path = "/api/packs/{name}",
    name = "remove_pack",
    role = "admin",
    summary = "Remove an installed pack that no job uses",
    handle = packs.remove,
  },
}
