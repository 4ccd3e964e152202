-- Each role may do all that those before it may.
local tables = require "djlua.tables"

---@alias djlua.Role "viewer"|"editor"|"admin"

local roles = { ALL = { "viewer", "editor", "admin" } }

---@param role djlua.Role?
---@param least djlua.Role
---@return boolean
function roles.allows(role, least) return (tables.find(roles.ALL, role) or 0) >= assert(tables.find(roles.ALL, least)) end

---@param a djlua.Role
---@param b djlua.Role
---@return djlua.Role
function roles.lesser(a, b) return roles.allows(a, b) and b or a end

return roles
