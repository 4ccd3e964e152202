-- What `djlua serve` was started with. Every Lua state of the server has a copy.
local settings = {}

---@class djlua.ConsoleSettings
---@field url string? Where users reach it, with no slash at the end. Nil outside the server.
---@field hosts table<string, boolean> The names that it answers to, besides addresses.
---@field proxy string?
---@field checks_replies boolean?
---@field max_runs string?
---@field threads integer?
---@field memory number?
---@field workdir string?

---@type djlua.ConsoleSettings
local current = { hosts = {} }

---@return djlua.ConsoleSettings
function settings.get() return current end

---@param given djlua.ConsoleSettings
function settings.set(given) current = given end

---@return boolean
function settings.is_secure() return (current.url or ""):find "^https:" ~= nil end

return settings
