-- Takes a document from a user: gives it the one spelling that is stored, and refuses one that holds a secret.
local document = require "djlua.console.jobs.document"
local json = require "djlua.json"
local makers = require "djlua.job.json.makers"
local privilege = require "djlua.console.jobs.privilege"
local refuse = require "djlua.console.refuse"
local secrets = require "djlua.secrets"
local sites = require "djlua.console.jobs.sites"
local tables = require "djlua.tables"

local intake = {}

local OF_WORK = { jobName = "name", reader = "from", transforms = "rules", writer = "to" }
local ALERT_SECRETS = { "url", "token", "headers" }

---@param path string
---@param message string
local function stop(path, message) refuse(422, "document_invalid", message, { field = "document", path = path }) end

---@param object table
---@param aliases table<string, string>
---@param path string
local function rename_keys(object, aliases, path)
  for alias, key in pairs(aliases) do
    if object[alias] ~= nil then
      if object[key] ~= nil then stop(path, ("%s and %s are the same: give one."):format(alias, key)) end
      object[key], object[alias] = object[alias], nil
    end
  end
end

local respell_nodes

---@param routes table
---@param path string
---@param describe djlua.Describe
local function respell_routes(routes, path, describe)
  for name, given in pairs(routes) do
    local route, at = document.is_list(given) and { rules = given } or given, document.below(path, name)
    routes[name] = route
    if document.is_object(route) then
      rename_keys(route, OF_WORK, at)
      respell_nodes("rule", route.rules, at .. "/rules", describe)
    end
  end
end

---@param noun "rule"|"check"
---@param item table
---@param path string
---@param describe djlua.Describe
local function respell_node(noun, item, path, describe)
  local alias = noun == "rule" and makers.RULES.aliases[item.name] or { rule = item.name }
  local entry = describe(noun, alias.rule)
  if not entry then return end
  item.name = entry.name
  rename_keys(item, alias.keys or {}, path)
  if sites.option_of(entry, "fields") and not sites.option_of(entry, "field") then
    rename_keys(item, { field = "fields" }, path)
  end
  for key, default in pairs(alias.defaults or {}) do
    if item[key] == nil then item[key] = default end
  end
  for _, option in ipairs(entry.options) do
    if option.type == "routes" and document.is_object(item[option.name]) then
      respell_routes(item[option.name], document.below(path, option.name), describe)
    end
  end
end

---@param noun "rule"|"check"
---@param list any
---@param path string
---@param describe djlua.Describe
function respell_nodes(noun, list, path, describe)
  for i, item in ipairs(document.items(list)) do
    if document.is_object(item) and type(item.name) == "string" then
      respell_node(noun, item, document.below(path, i), describe)
    end
  end
end

---@param work any A job or a step.
---@param path string
---@param describe djlua.Describe
local function respell_work(work, path, describe)
  if not document.is_object(work) then return end
  rename_keys(work, OF_WORK, path)
  respell_nodes("rule", work.rules, path .. "/rules", describe)
  respell_nodes("check", work.checks, path .. "/checks", describe)
end

---@param value any
---@return boolean # Whether it is more than a parameter's name.
local function is_spelled_out(value)
  return value ~= nil and value ~= "" and not (type(value) == "string" and value:find "^%${[^}]*}$")
end

---@param value any
---@return boolean
local function holds_secret(value)
  if type(value) == "string" then return secrets.hide(value) ~= value end
  for key, item in pairs(type(value) == "table" and value or {}) do
    local is_named = type(key) == "string" and type(item) ~= "table" and secrets.is_name(key) and is_spelled_out(item)
    if is_named or holds_secret(item) then return true end
  end
  return false
end

---A version is kept for ever, and viewers read it.
---@param tree table
---@param all djlua.Site[]
function intake.refuse_secrets(tree, all)
  local function check(is_secret, path)
    if not is_secret then return end
    local message = "A job cannot hold a password or a webhook's URL. Register a data source or an alert channel, "
      .. "or name a variable, as in password_env or url_env."
    refuse(422, "secret_in_document", message, { field = "document", path = path })
  end
  for _, site in ipairs(all) do
    if site.kind == "endpoint" or privilege.is_needed(site) then check(holds_secret(site.value), site.path) end
    for _, key in ipairs(site.kind == "alert" and document.is_object(site.value) and ALERT_SECRETS or {}) do
      check(is_spelled_out(site.value[key]), site.path)
    end
  end
  check(holds_secret(tree.params), "/params")
  check(holds_secret(tree.layout), "/layout")
end

---A draft may be incomplete or wrong in any other way.
---@param text string
---@param describe djlua.Describe
---@return table tree
---@return string? name That an imported job gives itself.
function intake.read(text, describe)
  local ok, tree = pcall(document.parse, text)
  if not ok then stop("", (tostring(tree):gsub("^document:", "Line "))) end
  if not document.is_object(tree) then stop("", "A job's document is a JSON object.") end
  respell_work(tree, "", describe)
  for i, step in ipairs(document.items(tree.steps)) do
    respell_work(step, document.below("/steps", i), describe)
  end
  if tree.alerts ~= nil and not document.is_list(tree.alerts) then tree.alerts = json.array { tree.alerts } end
  for i, alert in ipairs(tree.alerts or {}) do
    local is_named = document.is_object(alert) and type(alert.channel) == "string" and #tables.names(alert) == 1
    if is_named then tree.alerts[i] = alert.channel end
  end
  local name = tree.name
  tree.name = nil
  return tree, type(name) == "string" and name or nil
end

return intake
