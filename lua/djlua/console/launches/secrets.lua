-- Finds the secrets in what a worker is told, so that they stay out of its log however the job comes to print them.
local grant = require "djlua.console.datasources.grant"
local json = require "djlua.std.json"
local secrets = require "djlua.secrets"

local found = {}

local SHORTEST = 4
local PRIVATE_IN_A_CHANNEL = { url = true, token = true, headers = true }

---@param value any
---@param within { is_secret: boolean?, is_channel: boolean? }
---@param list string[]
local function gather(value, within, list)
  if type(value) == "string" and within.is_secret then
    list[#list + 1] = #value >= SHORTEST and value or nil
  elseif type(value) == "string" and value:find "^{" then
    gather(json.decode(value, { inexact = true }), within, list)
  elseif type(value) == "table" then
    if type(value.grant) == "string" and tostring(value.url):find "^datasource:" then
      local is_grant, terms = pcall(grant.terms_of, value.grant)
      if is_grant then gather({ secret = value.grant, terms.settings }, {}, list) end
    end
    for key, item in next, value do
      local is_private = within.is_channel and PRIVATE_IN_A_CHANNEL[key] or secrets.is_name(tostring(key))
      gather(
        item,
        { is_secret = within.is_secret or is_private, is_channel = within.is_channel or key == "alerts" },
        list
      )
    end
  end
end

---@param assignment djlua.Assignment
---@return string[]
function found.within(assignment)
  local list = {}
  gather(assignment, {}, list)
  return list
end

return found
