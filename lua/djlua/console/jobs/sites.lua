-- The places in a document at which a job can reach beyond its rows: endpoints, alerts, Lua and the rules' options.
local document = require "djlua.console.jobs.document"
local json = require "djlua.json"
local tables = require "djlua.tables"

local sites = { LUA = "lua" }

---@alias djlua.Describe fun(noun: "rule"|"check", name: string): djlua.CatalogEntry?

---@class djlua.Site
---@field kind "endpoint"|"alert"|"lua"|"option"
---@field path string
---@field value any
---@field owner table What holds it,
---@field key string|integer and under what.
---@field identity string Equal for the same value in the same role, wherever its rule stands in its step.
---@field node string? The path of the rule or the check that it is in.
---@field entry djlua.CatalogEntry? Of that, if it is known.
---@field option djlua.CatalogOption? If it is a declared one.

local WRITTEN = { to = true, writer = true, dirty = true, results = true, rows = true }

---@param key string|integer|nil Under which an endpoint stands.
---@return "read"|"write"
function sites.purpose(key) return WRITTEN[key] and "write" or "read" end

---@param value any An endpoint.
---@return "datasource"|"dictionary"|nil # Unless it is a literal.
function sites.reference_kind(value)
  if not document.is_object(value) then return nil end
  return value.datasource ~= nil and "datasource" or value.dictionary ~= nil and "dictionary" or nil
end

---@param entry djlua.CatalogEntry?
---@param name string
---@return djlua.CatalogOption?
function sites.option_of(entry, name)
  for _, option in ipairs(entry and entry.options or {}) do
    if option.name == name then return option end
  end
  return nil
end

---In the order of the document. It may be of any shape: what is malformed is for the loader to refuse.
---@param tree table
---@param describe djlua.Describe
---@return djlua.Site[]
function sites.of(tree, describe)
  local all, step = {}, ""
  local function add(kind, owner, key, path, role, more)
    if owner[key] == nil then return end
    local identity = json.encode { step, role, type(key) == "string" and key or "", owner[key] }
    local site = { kind = kind, owner = owner, key = key, value = owner[key], identity = identity }
    table.insert(all, tables.merge(site, { path = document.below(path, key) }, more or {}))
  end

  local add_nodes
  -- The routes of a pack that was not yet installed were saved in whatever spelling they had.
  local function add_routes(routes, path, node)
    for _, name in ipairs(tables.names(routes)) do
      local route, at = routes[name], document.below(path, name)
      if document.is_object(route) then
        add("endpoint", route, "to", at, "route " .. name, { node = node })
        add("endpoint", route, "writer", at, "route " .. name, { node = node })
        add_nodes("rule", route.rules, at .. "/rules")
        add_nodes("rule", route.transforms, at .. "/transforms")
      end
      add_nodes("rule", route, at)
    end
  end

  local function add_options(noun, item, path)
    local entry, role = describe(noun, item.name), noun .. " " .. item.name:match "[^.]*$"
    for _, key in ipairs(tables.names(item)) do
      local option = sites.option_of(entry, key)
      local kind = option and option.type
      if kind == "routes" and document.is_object(item[key]) then
        add_routes(item[key], document.below(path, key), path)
      else
        local more = { node = path, entry = entry, option = option }
        add(kind == "endpoint" and "endpoint" or "option", item, key, path, role, more)
      end
    end
  end

  function add_nodes(noun, list, path)
    for i, item in ipairs(document.items(list)) do
      local name = document.is_object(item) and item.name
      if name == sites.LUA then
        add("lua", list, i, path, noun, { node = document.below(path, i) })
      elseif type(name) == "string" then
        add_options(noun, item, document.below(path, i))
      end
    end
  end

  local function add_work(work, path)
    add("endpoint", work, "from", path, "")
    add_nodes("rule", work.rules, path .. "/rules")
    add_nodes("check", work.checks, path .. "/checks")
    for _, key in ipairs { "to", "dirty", "results" } do
      add("endpoint", work, key, path, "")
    end
  end

  add("lua", tree, "script", "", "")
  add_work(tree, "")
  for i in ipairs(document.items(tree.alerts)) do
    add("alert", tree.alerts, i, "/alerts", "")
  end
  for i, one in ipairs(document.items(tree.steps)) do
    if document.is_object(one) then
      step = tostring(one.name)
      add_work(one, document.below("/steps", i))
    end
  end
  return all
end

return sites
