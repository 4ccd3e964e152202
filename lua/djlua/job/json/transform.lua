-- A JSON job's transform or check, as a call of its maker.
local Document = require "djlua.job.document"
local Params = require "djlua.job.params"
local endpoint = require "djlua.job.json.endpoint"
local fault = require "djlua.fault"
local makers = require "djlua.job.json.makers"
local rule = require "djlua.job.rule"
local spelling = require "djlua.spelling"
local tables = require "djlua.tables"

local transform = {}

---@class djlua.Transform
---@field module string Its pack's.
---@field member string
---@field maker djlua.RuleMaker
---@field options table Parameters are not yet put in.
---@field where string
local Transform = {}

local Endpoint = {} -- marks the target of a route

local BOOLEANS = { ["true"] = true, ["false"] = false }

---Each route is a list of transforms, or an object with those and the other keys of a route.
---@param document djlua.Document
---@param routes table
---@param reader any
---@return table
local function read_routes(document, routes, reader)
  local all = {}
  for name, given in pairs(routes) do
    if type(given) ~= "table" then
      fault.misuse(document:where(routes, name), "a route is a list of transforms, or an object")
    end
    local route = document:is_list(given) and { rules = given } or tables.merge(given)
    local list, target = route.rules or route.transforms, route.to and "to" or "writer"
    endpoint.inherit(route[target], reader)
    route.to = route[target] and setmetatable({ endpoint.read(document, given, target) }, Endpoint)
    route.rules, route.transforms, route.writer, all[name] = {}, nil, nil, route
    if list and not document:is_list(list) then fault.misuse(document:where(given), "transforms must be a list") end
    for i in ipairs(list or {}) do
      route.rules[i] = transform.read(document, list, i, reader)
    end
  end
  return all
end

---@param family djlua.MakerFamily
---@param document djlua.Document
---@param list table
---@param index integer
---@param reader any
---@return djlua.Transform
local function read(family, document, list, index, reader)
  local object = list[index]
  if not document:is_object(object) or type(object.name) ~= "string" then
    fault.misuse(document:where(list, index), 'a %s is an object with the "name" of a %s', family.item, family.noun)
  end
  local alias, line = family.aliases[object.name] or { rule = object.name }, document:where(object, "name")
  local module, member, maker = "", object.name, (document.makers or {})[family.noun .. " " .. object.name]
  if not maker then
    module, member, maker = makers.find(family, alias.rule, line)
  end
  local meanings, kinds = tables.merge({ [family.noun .. "Name"] = "name" }, alias.keys or {}), {}
  for _, option in ipairs(rule.options_of(maker) or {}) do
    meanings[option[1]], kinds[option[1]] = option[1], option[2]
  end
  meanings.field, meanings.name = meanings.field or meanings.fields, nil
  local options = {}
  for _, key in ipairs(tables.names(object)) do
    local name, at = meanings[key], document:where(object, key) .. ": " .. object.name
    if key ~= "name" then
      if not name then fault.misuse(at, 'no option "%s"%s', key, spelling.hint(key, tables.names(meanings))) end
      if options[name] ~= nil then fault.misuse(at, "%s is given twice", name) end
      options[name] = object[key]
      if kinds[name] == "endpoint" and object[key] ~= false then
        endpoint.inherit(object[key], reader)
        options[name] = endpoint.read(document, object, key)
      elseif kinds[name] == "routes" and document:is_object(object[key]) then
        options[name] = read_routes(document, object[key], reader)
      end
    end
  end
  options = tables.merge(alias.defaults or {}, options)
  local where = line .. ": " .. object.name
  return setmetatable({ module = module, member = member, maker = maker, options = options, where = where }, Transform)
end

---@param document djlua.Document
---@param list table
---@param index integer
---@param reader any Whose server a join's other side may share.
---@return djlua.Transform
function transform.read(document, list, index, reader) return read(makers.RULES, document, list, index, reader) end

---@param document djlua.Document
---@param list table
---@param index integer
---@param reader any Whose server the other side of a comparison may share.
---@return djlua.Transform
function transform.read_check(document, list, index, reader)
  return read(makers.CHECKS, document, list, index, reader)
end

---@param name string A builtin check's.
---@param options table
---@param where string
---@return djlua.Transform
function transform.of_check(name, options, where)
  local module, member, maker = makers.find(makers.CHECKS, name, where)
  return setmetatable({ module = module, member = member, maker = maker, options = options, where = where }, Transform)
end

---Whether `${name}` is a parameter, and not a group of the rule's pattern.
---@param self djlua.Transform
---@param name string
---@return boolean
function transform.is_parameter(self, name)
  local pattern = tostring(self.options.pattern)
  return Params.is_name(name)
    and not name:find "^%d+$"
    and not pattern:find("%(%?P?[<']" .. name:gsub("%p", "%%%0") .. "[>']")
end

---The options, with each text changed. An endpoint is left to put in its own parameters.
---@param self djlua.Transform
---@param nested fun(inner: djlua.Transform): any Changes the transforms of routes.
---@param change fun(text: string, kind: string): any
---@return table
function transform.with_texts(self, nested, change)
  local function changed(value, kind)
    if type(value) == "string" then return change(value, kind) end
    if type(value) ~= "table" then return value end
    if getmetatable(value) == Transform then return nested(value) end
    if getmetatable(value) == Endpoint then return value[1] end
    local copy = {}
    for key, item in pairs(value) do
      copy[key] = changed(item, kind)
    end
    return copy
  end
  local options = tables.merge(self.options)
  for _, option in ipairs(rule.options_of(self.maker) or {}) do
    if option[2] ~= "endpoint" then options[option[1]] = changed(options[option[1]], option[2]) end
  end
  return options
end

---@param self djlua.Transform
---@param params djlua.Params
---@return djlua.Rule
function transform.rule(self, params)
  local function parameter(whole, name)
    return transform.is_parameter(self, name) and params:substitute(whole, self.where)
  end
  local function nested(inner) return transform.rule(inner, params) end
  local options = transform.with_texts(self, nested, function(text, kind)
    text = text:gsub("(" .. Params.REFERENCE .. ")", parameter)
    if kind == "boolean" and BOOLEANS[text] ~= nil then return BOOLEANS[text] end
    return (kind == "integer" or kind == "number") and Document.number(text) or text
  end)
  return rule.make(self.maker, self.where, options)
end

return transform
