-- How requests and the supervisor, which share no Lua, get each other's attention.
local C = require "djlua.c"

local wake = {}

function wake.up() C.wake_up() end

---@param seconds number At most.
function wake.wait(seconds) C.wake_wait(math.ceil(math.max(seconds, 0) * 1000)) end

---@return integer
function wake.descriptor() return C.wake_descriptor() end

---@return boolean
function wake.is_stopping() return C.process_signal() ~= nil end

return wake
