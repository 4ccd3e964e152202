-- Each role may do all that those before it may.

---@alias djlua.Role "viewer"|"editor"|"admin"

local roles = { ALL = { "viewer", "editor", "admin" } }

local RANKS = { viewer = 1, editor = 2, admin = 3 }

---@param role djlua.Role?
---@param least djlua.Role
---@return boolean
function roles.allows(role, least) return (RANKS[role] or 0) >= RANKS[least] end

---@param a djlua.Role
---@param b djlua.Role
---@return djlua.Role
function roles.lesser(a, b) return roles.allows(a, b) and b or a end

return roles
