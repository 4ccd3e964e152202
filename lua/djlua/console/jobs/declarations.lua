-- The declarations of rules and checks as plain data. It loads packs, so only a child may require it.
local arguments = require "djlua.job.arguments"
local json = require "djlua.json"
local literal = require "djlua.show.literal"
local lua_nodes = require "djlua.console.jobs.lua_nodes"
local makers = require "djlua.job.json.makers"
local pack = require "djlua.pack"
local pack_path = require "djlua.pack.path"
local rule = require "djlua.job.rule"
local rule_help = require "djlua.show.rule_help"

local declarations = {}

---@class djlua.CatalogOption
---@field name string Its key in a document.
---@field type string
---@field doc string
---@field default string? As JSON.
---@field required boolean
---@field all boolean
---@field one_of string[]?
---@field admin_only boolean
---@field common boolean Every rule, or every check, has it.

---@class djlua.CatalogEntry
---@field name string As a document spells it.
---@field pack string
---@field is_built_in boolean
---@field summary string
---@field details string
---@field admin_only boolean
---@field options djlua.CatalogOption[]
---@field examples table[]

local COMMON_DOCS = {
  name = "What the summary and the dirty rows call it.",
  level = "With `warn`, what fails is only counted.",
}

---@param value any
---@return string?
local function as_json(value)
  if type(value) == "nil" then return nil end
  local ok, text = pcall(json.encode, value)
  return ok and text or nil
end

---@param noun string
---@param option djlua.Option
---@param is_common boolean
---@return djlua.CatalogOption
local function option_entry(noun, option, is_common)
  local choices = option.one_of and {}
  for i, choice in ipairs(option.one_of or {}) do
    choices[i] = tostring(choice)
  end
  return {
    name = option[1] == "name" and noun .. "Name" or option[1],
    type = option[2],
    doc = rule_help.plain(tostring(option.doc or is_common and COMMON_DOCS[option[1]] or "")),
    default = as_json(option.default),
    required = arguments.is_required(option),
    all = option.all == true,
    one_of = choices,
    admin_only = option.external == true,
    common = is_common,
  }
end

---@param noun string
---@param pack_name string
---@param member string
---@param maker djlua.RuleMaker
---@return djlua.CatalogEntry
local function entry_of(noun, pack_name, member, maker)
  local declaration, options = maker.declaration, {}
  for i, option in ipairs(rule.options_of(maker) or {}) do
    options[i] = option_entry(noun, option, i > #declaration.options)
  end
  local is_bare = pack_name == "core" or pack_name == "checks"
  return {
    name = is_bare and member or pack_name .. "." .. member,
    pack = pack_name,
    is_built_in = pack_name == "checks" or not pack_path.entry_of(pack_name),
    summary = rule_help.plain(declaration.summary or ""),
    details = rule_help.plain(declaration.details or ""),
    admin_only = false,
    options = options,
    examples = {},
  }
end

---@type djlua.Describe
function declarations.describe(noun, name)
  local family = noun == "rule" and makers.RULES or makers.CHECKS
  local ok, module, member, maker = pcall(makers.find, family, (family.aliases[name] or {}).rule or name, "")
  return ok and entry_of(noun, module:match "[^.]*$", member, maker) or nil
end

---@param maker djlua.RuleMaker
---@return table[]
local function examples_of(maker)
  local examples = {}
  for i, example in ipairs(maker.declaration.examples or {}) do
    examples[i] = {
      call = ("%s(%s)"):format(maker.label, literal.of(example.args):sub(3, -3)),
      text = rule_help.examples({ examples = { example } } --[[@as any]], maker.label),
      row = as_json(example.row),
      becomes = as_json(example.becomes),
      rejected = example.rejected and tostring(example.rejected),
    }
  end
  return examples
end

---An errand.
---@param fatal table<string, string>? The packs not to load, and why.
---@return djlua.Catalog
function declarations.catalog(fatal)
  local catalog, packs = { rules = {}, checks = {}, problems = {} }, { pack.load "core", pack.builtin_checks() }
  for _, name in ipairs(pack_path.names()) do
    local left_out = fatal and fatal[name] and { name = name, makers = {}, problems = { fatal[name] } }
    packs[#packs + 1] = name ~= "core" and (left_out or pack.load(name)) or nil
  end
  for _, one in ipairs(packs) do
    local function note(problem) table.insert(catalog.problems, ("%s: %s"):format(one.name, tostring(problem))) end
    for _, problem in ipairs(one.problems) do
      note(problem)
    end
    for _, maker in ipairs(one.makers) do
      local noun = rule.options_of(maker) and (maker.kind or "rule")
      if noun == "rule" or noun == "check" then
        local entry = entry_of(noun, one.name, pack.key_of(maker), maker)
        local ok, examples = pcall(examples_of, maker)
        if not ok then note(entry.name .. ": its examples cannot be read") end
        entry.examples = ok and examples or {}
        table.insert(catalog[noun .. "s"], entry)
      end
    end
  end
  for _, noun in ipairs { "rule", "check" } do
    local entry = entry_of(noun, "core", "lua", lua_nodes.makers({})[noun .. " lua"])
    entry.admin_only, entry.options[1].type = true, "lua"
    table.insert(catalog[noun .. "s"], entry)
  end
  return catalog
end

return declarations
