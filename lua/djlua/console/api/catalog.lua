local T = require "djlua.console.types"
local catalog = require "djlua.console.jobs.catalog"

local text, maybe_json = T.string(), T.nullable(T.string { doc = "As JSON." })

local Option = T.object {
  name = T.string { doc = "Its key in a document." },
  type = text,
  doc = text,
  default = maybe_json,
  required = T.boolean(),
  all = T.boolean { doc = "Left out, it means every field." },
  one_of = T.nullable(T.array(text)),
  admin_only = T.boolean(),
  common = T.boolean { doc = "Every rule, or every check, has it." },
}

local Entry = T.named(
  "CatalogEntry",
  T.object {
    name = T.string { doc = "As a document spells it." },
    pack = text,
    summary = text,
    details = text,
    admin_only = T.boolean(),
    options = T.array(T.named("CatalogOption", Option)),
    examples = T.array(T.object {
      call = T.string { doc = "In Lua." },
      text = T.string { doc = "The call and its outcome, as `djlua rules` shows them." },
      row = maybe_json,
      becomes = maybe_json,
      rejected = T.nullable(text),
    }),
  }
)

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/catalog",
    name = "get_catalog",
    role = "viewer",
    summary = "Gives every rule and check of the builtin and the installed packs, as they declare themselves.",
    slow = true,
    reply = T.named(
      "Catalog",
      T.object {
        rules = T.array(Entry),
        checks = T.array(Entry),
        problems = T.array(text, { doc = "Of packs that did not load whole." }),
      }
    ),
    handle = catalog.get,
  },
}
