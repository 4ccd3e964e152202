-- The parts that the routes of data sources, dictionaries, packs and channels have in common.
local T = require "djlua.console.types"
local option = require "djlua.console.managing.option"

local shapes = {}

-- It is also a file's name, and a part of a URL.
shapes.NAME = T.string {
  pattern = [[^[\p{L}\p{N}][\p{L}\p{N}_.-]*$]],
  max = 50,
  doc = "What jobs call it, which never changes: letters, digits, and _ . - after the first.",
}

shapes.DESCRIPTION = T.string { max = 1000 }

shapes.REVISION = T.integer { min = 1, doc = "As it was read. The change is refused if there has been another since." }

shapes.USERS = T.array(T.named("JobUsing", T.object { id = T.integer(), name = T.string() }))

shapes.SETTINGS = T.map(T.any())

shapes.SECRETS = T.map(T.nullable(T.string()))

shapes.OPTION = T.named(
  "FormOption",
  T.object {
    name = T.string(),
    type = T.enum(option.TYPES),
    label = T.string(),
    label_zh = T.string(),
    doc = T.string(),
    doc_zh = T.string(),
    required = T.boolean(),
    default = T.optional(T.string()),
    one_of = T.optional(T.array(T.string())),
    formats = T.optional(T.array(T.string())),
    advanced = T.boolean(),
    browse = T.boolean(),
    harmless = T.boolean(),
  }
)

shapes.TEST = T.named(
  "TestResult",
  T.object { ok = T.boolean(), message = T.nullable(T.string { doc = "What failed, or a warning." }) }
)

return shapes
