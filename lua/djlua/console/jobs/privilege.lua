-- What only an admin may write in a job: Lua, an endpoint or an alert that is not a registered one, and an option that
-- names a file or a variable.
--
-- A version carries the identities of the parts that an admin wrote, which it is said to vouch for. They are judged
-- again whenever the job is loaded, since a pack that was installed later may give an option a new meaning.
local Params = require "djlua.job.params"
local document = require "djlua.console.jobs.document"
local hash = require "djlua.std.hash"
local json = require "djlua.json"
local refuse = require "djlua.console.refuse"
local sites = require "djlua.console.jobs.sites"
local system_dates = require "djlua.job.system_dates"
local tables = require "djlua.tables"

local privilege = { EVERY_PARAMETER = "*" }

---@alias djlua.Vouched table<string, true> By the digest of a site's identity.

local NOUNS = {
  lua = "write Lua",
  alert = "give an alert that is no registered channel",
  endpoint = "give an endpoint that is no registered data source",
  option = "set an option that names a file or an environment variable",
}

---@param site djlua.Site
---@return string
function privilege.digest(site)
  return hash.sha256(site.identity) --[[@as string]]
end

---@param site djlua.Site
---@return boolean
function privilege.is_needed(site)
  if site.kind == "endpoint" then return site.value ~= false and not sites.reference_kind(site.value) end
  if site.kind == "alert" then return type(site.value) ~= "string" end
  if site.kind == "option" then
    return site.option ~= nil and site.option.admin_only and json.encode(site.value) ~= site.option.default
  end
  return true
end

---@param site djlua.Site
---@return string
function privilege.explain(site) return ("Only an admin may %s."):format(NOUNS[site.kind]) end

---What a document vouches for once it is saved over another. An admin's save adopts nothing that an editor left.
---@param all djlua.Site[]
---@param base { sites: djlua.Site[], vouched: djlua.Vouched }
---@param by_admin boolean
---@return djlua.Vouched
function privilege.vouch(all, base, by_admin)
  local vouched, was_there = {}, {}
  for _, site in ipairs(base.sites) do
    was_there[site.identity] = true
  end
  for _, site in ipairs(all) do
    if privilege.is_needed(site) or site.node and not (site.entry and site.entry.is_built_in) then
      local digest = privilege.digest(site)
      vouched[digest] = base.vouched[digest] or by_admin and not was_there[site.identity] or nil
    end
  end
  return vouched
end

---@param value any
---@return string[] # The parameters that it names.
function privilege.parameters_in(value)
  local names = {}
  for name in json.encode(value):gmatch(Params.REFERENCE) do
    names[name] = Params.is_name(name) or nil
  end
  return tables.names(names)
end

---The parameters that would steer an admin's parts. Lua that asks for any may compute their names.
---@param all djlua.Site[]
---@return table<string, true>
function privilege.fixed_parameters(all)
  local fixed = {}
  for _, site in ipairs(all) do
    if privilege.is_needed(site) then
      for _, name in ipairs(privilege.parameters_in(site.value)) do
        fixed[name] = true
      end
      local may_ask = site.kind == "lua" and (site.key == "script" or json.encode(site.value):find "param")
      if may_ask then fixed[privilege.EVERY_PARAMETER] = true end
    end
  end
  -- A default may name a system date, which then becomes part of its value just as it was given.
  if next(fixed) then
    fixed[system_dates.BUSINESS_DAY], fixed[system_dates.RUN_DAY], fixed[system_dates.RUN_TIME] = true, true, true
  end
  return fixed
end

---@param tree table
---@return table<string, any>
function privilege.defaults_of(tree) return document.is_object(tree.params) and tree.params or {} end

---@param text string
---@return boolean
local function is_date(text)
  local year, month, rest = text:match "^(%d%d%d%d)%-?(%d%d)([%d: T-]*)$"
  return year ~= nil and year >= "1900" and month >= "01" and month <= "12" and #rest <= #"-31 23:59:59"
end

---Raises unless an editor may give these. A date is let through, so that such a job can be scheduled and backfilled.
---@param given table<string, string>
---@param fixed table<string, true>
---@param defaults table<string, any>
function privilege.check_parameters(given, fixed, defaults)
  for _, name in ipairs(tables.names(given)) do
    local default = defaults[name] ~= nil and tostring(defaults[name]) or nil
    local takes_date = not default or is_date(default) or default:find "^%${system%.[^}]*}$"
    local is_harmless = given[name] == default or takes_date and is_date(given[name])
    if (fixed[name] or fixed[privilege.EVERY_PARAMETER]) and not is_harmless then
      local message = 'An admin\'s part of this job reads the parameter "%s", so only an admin may set it%s.'
      refuse(403, "admin_only", message:format(name, takes_date and " to anything but a date" or ""), {
        field = "params",
        path = document.below("/params", name),
      })
    end
  end
end

---@class djlua.Vetted A document, and what is known of who wrote it.
---@field tree table
---@field sites djlua.Site[]
---@field vouched djlua.Vouched

---The first thing in `new` that an editor may not make of `old`.
---@param old djlua.Vetted
---@param new { tree: table, sites: djlua.Site[] }
---@return string? message
---@return string? path
function privilege.trespass(old, new)
  local left = {}
  for _, site in ipairs(old.sites) do
    if privilege.is_needed(site) and old.vouched[privilege.digest(site)] then table.insert(left, site) end
  end
  for _, site in ipairs(new.sites) do
    if privilege.is_needed(site) then
      local same
      for i, other in ipairs(left) do
        same = same or other.identity == site.identity and i
      end
      if not same then return privilege.explain(site), site.path end
      table.remove(left, same)
    end
  end
  if left[1] then return "Only an admin may remove what an admin wrote.", left[1].path end
  local fixed = privilege.fixed_parameters(new.sites)
  local before, after = privilege.defaults_of(old.tree), privilege.defaults_of(new.tree)
  for _, name in ipairs(tables.names(tables.merge(before, after))) do
    if (fixed[name] or fixed[privilege.EVERY_PARAMETER]) and json.encode(before[name]) ~= json.encode(after[name]) then
      local message = 'An admin\'s part of this job reads the parameter "%s", so only an admin may change its default.'
      return message:format(name), document.below("/params", name)
    end
  end
  return nil
end

return privilege
