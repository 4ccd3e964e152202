-- The other end of console/errand/process.lua. It is not for users, and is in no help.
local ffi = require "ffi"
local C = require "djlua.c"
local Errand = require "djlua.console.errand.process"
local fault = require "djlua.fault"
local problems = require "djlua.console.errand.problems"
local setting = require "djlua.console.errand.setting"
local wire = require "djlua.console.errand.wire"

---@class djlua.ErrandOrder
---@field module string
---@field call string?
---@field input any
---@field is_trusted boolean?
---@field is_heard boolean
---@field setting djlua.ChildSetting

---@param order djlua.ErrandOrder
---@param send fun(note: any)
---@return string # The answer, framed.
local function perform(order, send)
  setting.enter(order.setting)
  if not order.is_trusted then setting.be_expendable() end
  local module = require(order.module)
  return Errand.frame {
    answer = ((order.call and module[order.call] or module)(order.input, order.is_heard and send or nil)),
  }
end

---@type djlua.Command
return {
  usage = Errand.COMMAND .. " NAME CHANNEL PARENT",
  summary = "work for the console",
  flags = "",
  words = { 3, 3 },
  run = function(_, _, channel, parent)
    local received = ffi.gc(ffi.new "Buffer", C.buffer_free) --[[@as any]]
    local descriptor = tonumber(channel) or -1
    fault.call(nil, C.child_attach, descriptor, tonumber(parent) or 0, received)
    local function deliver(frame) C.child_send(descriptor, frame, #frame) end
    local function send(note) deliver(Errand.frame { note = note }) end
    local ok, result = xpcall(perform, problems.of, wire.unpack(ffi.string(received.bytes, received.length)), send)
    deliver(ok and result or Errand.frame {
      problem = result --[[@as any]],
    })
  end,
}
