-- Reads an order's document, in a child, and lets through only what is registered or what an admin wrote.
--
-- It judges the document by the declarations of the packs that are loaded here, whatever they were when it was saved.
-- Its gate then sees every endpoint as it is parsed, and refuses any that was not among those judged. What a data
-- source allows, once the parameters are in, is its grant's business.
local restraint = require "djlua.console.jobs.restraint"
restraint.watch_doors()

local Document = require "djlua.job.document"
local declarations = require "djlua.console.jobs.declarations"
local document = require "djlua.console.jobs.document"
local fault = require "djlua.fault"
local job = require "djlua.job"
local json = require "djlua.json"
local json_endpoint = require "djlua.job.json.endpoint"
local literal = require "djlua.show.literal"
local lua_nodes = require "djlua.console.jobs.lua_nodes"
local privilege = require "djlua.console.jobs.privilege"
local sites = require "djlua.console.jobs.sites"
local tables = require "djlua.tables"

local fence = {}

---@class djlua.Fenced
---@field read djlua.JsonJob
---@field gate fun(spec: djlua.EndpointSpec, where: string)
---@field arounds table<string, fun(expand: fun())> By the path of each rule of an installed pack.

local CLOSED_TYPES = { field = true, fields = true, integer = true, number = true, boolean = true }

---@param path string
---@param message string
local function stop(path, message) fault.misuse(document.as_where(path), "%s", message) end

---Raises unless an editor may give these parameters.
---@param tree table
---@param given table<string, string>
function fence.check_parameters(tree, given)
  local fixed = privilege.fixed_parameters(sites.of(tree, declarations.describe))
  privilege.check_parameters(given, fixed, privilege.defaults_of(tree))
end

---@param site djlua.Site
---@param order djlua.JobOrder
local function check_site(site, order)
  if privilege.is_needed(site) and not order.vouched[privilege.digest(site)] then
    stop(site.path, privilege.explain(site))
  end
end

---@param tree table That has a script.
---@param order djlua.JobOrder
function fence.check_script(tree, order)
  check_site(sites.of(tree, declarations.describe)[1], order)
  for _, key in ipairs(tables.names(tree)) do
    if key ~= "script" then stop(document.below("", key), ("a job that is a script cannot have %s"):format(key)) end
  end
end

---@param site djlua.Site
---@param order djlua.JobOrder
---@return boolean # Whether a pack gets text from it that no admin chose.
local function is_free_text(site, order)
  local option = site.option
  if site.kind ~= "option" or not option or option.common or option.one_of or CLOSED_TYPES[option.type] then
    return false
  end
  local spelled = json.encode(site.value)
  if spelled == option.default or not spelled:find '"' then return false end
  return not order.vouched[privilege.digest(site)] or privilege.parameters_in(site.value)[1] ~= nil
end

---@param all djlua.Site[]
---@param order djlua.JobOrder
---@return table<string, fun(expand: fun())>
local function arounds_of(all, order)
  local entries, is_restrained, arounds = {}, {}, {}
  for _, site in ipairs(all) do
    if site.entry and not site.entry.is_built_in then
      entries[site.node], is_restrained[site.node] = site.entry, is_restrained[site.node] or is_free_text(site, order)
    end
  end
  for path, entry in pairs(entries) do
    arounds[path] = restraint.around(entry, is_restrained[path])
  end
  return arounds
end

---Puts what the console resolved in the place of each reference, and takes the code out of each Lua node.
---@param all djlua.Site[]
---@param order djlua.JobOrder
---@return { text: string, where: string }[] codes
local function resolve(all, order)
  local codes = {}
  for _, site in ipairs(all) do
    check_site(site, order)
    local reached = order.reached[site.path]
    if site.kind == "lua" then
      local text = document.is_object(site.value) and site.value.code
      if type(text) ~= "string" then stop(site.path, "needs its Lua, as text") end
      codes[#codes + 1] = { text = text, where = document.as_where(site.path .. "/code") }
      site.value.code = #codes
    elseif site.kind == "alert" and reached then
      stop(site.path, reached.problem)
    elseif site.kind == "endpoint" and sites.reference_kind(site.value) then
      if not reached or reached.problem then
        stop(reached and reached.path or site.path, reached and reached.problem or "is not registered")
      end
      site.owner[site.key] = document.parse(reached.endpoint)
    end
  end
  return codes
end

---The document as djlua reads a JSON job, but that its faults name pointers and not lines.
---@param tree table
---@param left_out table<string, true> The paths of rules and checks that are skipped.
---@return djlua.Document
---@return table<string, table> parts By path.
local function as_document(tree, left_out)
  local self, paths, parts = Document.parse(json.encode(tree), ""), {}, {}
  document.walk(self.root, function(part, path)
    paths[part], parts[path] = path, part
  end)
  for list in pairs(paths) do
    for i = #list, 1, -1 do
      if left_out[document.below(paths[list], i)] then table.remove(list, i) end
    end
  end
  function self.where(_, owner, key)
    local is_whole = key == nil or key == "name"
    return document.as_where(is_whole and paths[owner] or paths[owner[key]] or document.below(paths[owner], key))
  end
  return self, parts
end

---@param all djlua.Site[]
---@param left_out table<string, true>
---@return djlua.Site[] # Those that are in no node that is left out.
local function kept_of(all, left_out)
  local kept = {}
  for _, site in ipairs(all) do
    local is_kept = true
    for path in pairs(left_out) do
      is_kept = is_kept and (site.path .. "/"):sub(1, #path + 1) ~= path .. "/"
    end
    kept[#kept + 1] = is_kept and site or nil
  end
  return kept
end

---@param order djlua.JobOrder
---@return djlua.Fenced
function fence.raise(order)
  local tree, left_out = document.parse(order.document), order.left_out or {}
  local all = kept_of(sites.of(tree, declarations.describe), left_out)
  local arounds, codes, alerts = arounds_of(all, order), resolve(all, order), {}
  if tree.alerts ~= nil and not document.is_list(tree.alerts) then stop("/alerts", "alerts must be a list") end
  for _, site in ipairs(all) do
    if site.kind == "alert" and type(site.value) ~= "string" then table.insert(alerts, site.value) end
  end
  for path in pairs(left_out) do
    local step, key = path:match "^/steps/(%d+)/(%a+)$"
    local owner = step and tree.steps[step + 1] or tree
    owner[key or path:match "^/(%a+)$" or ""] = nil
  end
  alerts = tables.joined(alerts, order.alerts or {})
  tree.name, tree.alerts = order.name, alerts[1] and alerts
  local parsed, parts = as_document(tree, left_out)
  parsed.makers = lua_nodes.makers(codes)
  local read, is_judged = job.read_document(parsed), { [literal.of "blackhole:"] = true }
  for _, site in ipairs(all) do
    local owner = site.kind == "endpoint" and site.value and parts[site.path:match "^(.*)/"]
    if owner then
      is_judged[
        literal.of(json_endpoint.read(parsed, owner, site.key --[[@as string]]))
      ] = true
    end
  end
  local function gate(spec, where)
    if is_judged[literal.of(spec)] or restraint.lets_pack_open(spec) then return end
    fault.misuse(where, "Only an admin may give an endpoint that is no registered data source.")
  end
  return { read = read, gate = gate, arounds = arounds }
end

return fence
