-- An errand: a job as a script that runs without the console.
local as_lua = require "djlua.job.json.as_lua"
local document = require "djlua.console.jobs.document"
local fence = require "djlua.console.jobs.fence"
local json = require "djlua.json"

---@param order djlua.JobOrder Whose endpoints have parameters in the place of secrets.
---@return string
return function(order)
  local tree, channels = document.parse(order.document), {}
  if type(tree.script) == "string" then return tree.script end
  for _, alert in ipairs(document.items(tree.alerts)) do
    channels[#channels + 1] = type(alert) == "string" and json.encode(alert) or nil
  end
  local heading = ("-- Version %d of the console's job %s.\n"):format(order.version, order.name)
  if channels[1] then
    heading = heading
      .. ("-- Left out, since they hold secrets: the alert channels %s.\n"):format(table.concat(channels, ", "))
  end
  return heading .. as_lua(fence.raise(order).read, "  ")
end
