local tables = require "djlua.tables"

local SIZES = {
  string = { "minLength", "maxLength" },
  integer = { "minimum", "maximum" },
  number = { "minimum", "maximum" },
  array = { "minItems", "maxItems" },
  map = { "minProperties", "maxProperties" },
}
local SPELLED = {
  time = { type = "string", format = "date-time" },
  date = { type = "string", format = "date" },
  map = { type = "object" },
  any = {},
}

---A type as JSON Schema 2020-12.
---@param shape djlua.ApiType
---@param names table<string, table> Gets the schema of each named type that it uses.
---@return table
local function describe(shape, names)
  if shape.is_nullable then
    return { anyOf = { describe(tables.merge(shape, { is_nullable = false }), names), { type = "null" } } }
  end
  if shape.name then
    local schema, encode = describe(shape.named, names), require("djlua.json").encode
    assert(encode(names[shape.name] or schema) == encode(schema), "two types are named " .. shape.name)
    names[shape.name] = schema
    return { ["$ref"] = "#/components/schemas/" .. shape.name }
  end
  local schema, sizes = tables.merge(SPELLED[shape.kind] or { type = shape.kind }), SIZES[shape.kind]
  schema.description, schema.pattern, schema.default = shape.doc, shape.pattern, shape.default
  if sizes then
    schema[sizes[1]], schema[sizes[2]] = shape.min, shape.max
  end
  if shape.kind == "enum" then
    schema.type, schema.enum = type(shape.choices[1]), shape.choices
  elseif shape.kind == "array" then
    schema.items = describe(shape.item, names)
  elseif shape.kind == "map" then
    schema.additionalProperties = describe(shape.item, names)
  elseif shape.kind == "object" then
    local required = {}
    schema.properties, schema.additionalProperties = {}, false
    for _, key in ipairs(shape.keys) do
      local field = shape.fields[key]
      schema.properties[key] = describe(field, names)
      if not field.is_optional and field.default == nil then table.insert(required, key) end
    end
    schema.required = required[1] and required
  end
  return schema
end

return describe
