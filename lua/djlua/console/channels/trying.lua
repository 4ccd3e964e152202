-- In an errand: a channel's settings, as a run would take them.
local Outbox = require "djlua.alerts.outbox"
local channel = require "djlua.alerts.channel"
local tables = require "djlua.tables"

local trying = {}

local WHERE = "channel"
local FINDING = { event = "test", reason = "Someone is trying this channel. Nothing is wrong." }

---Raises if they are wrong. Contacts nothing.
---@param spec table
---@return string host
function trying.check(spec) return (channel.new(spec, WHERE).options.url:match("://([^/?]*)"):gsub(".*@", "")) end

---Makes one try, so that the first failure is seen at once.
---@param spec table
---@return { ok: boolean, message: string? }
function trying.send(spec)
  local result
  local outbox = Outbox.new(function(told) result = told end)
  local to = channel.new(tables.merge(spec, { retries = 0 }), WHERE)
  outbox:post(to, { job = "the console", status = "test", findings = { FINDING } })
  outbox:drain()
  return { ok = result.status == "sent", message = result.problem or result.warning }
end

return trying
