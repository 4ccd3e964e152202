-- A user is never deleted, only disabled, so that a name in the history always means one person.
local attempts = require "djlua.console.accounts.attempts"
local paging = require "djlua.console.paging"
local passwords = require "djlua.console.accounts.passwords"
local refuse = require "djlua.console.refuse"
local sessions = require "djlua.console.accounts.sessions"
local store = require "djlua.console.store"

local users = {}

---@class djlua.User
---@field id integer
---@field name string
---@field role djlua.Role
---@field disabled 0|1
---@field password_hash string

---@param id integer
---@return djlua.User
function users.get(id) return store.db():first("SELECT * FROM users WHERE id = ?", id) or refuse.missing "user" end

---@param name string
---@return djlua.User?
function users.named(name) return store.db():first("SELECT * FROM users WHERE name = ?", name) end

---@return boolean
function users.exist() return store.db():first "SELECT 1 AS found FROM users LIMIT 1" ~= nil end

---@param query { limit: integer, offset: integer }
---@return table
function users.list(query) return paging(store.db(), { sql = "SELECT * FROM users", order = "name" }, query) end

---@param name string
---@param role djlua.Role
---@param hash string
---@return djlua.User
function users.insert(name, role, hash)
  if users.named(name) then refuse(409, "name_taken", "A user has that name.", { field = "name" }) end
  local db = store.db()
  db:insert("users", { name = name, role = role, password_hash = hash, created_at = store.now() })
  return users.get(db:last_id())
end

---@param request djlua.Request
---@param wanted { name: string, role: djlua.Role, password: string }
---@return djlua.User
function users.create(request, wanted)
  local hash = passwords.hash(wanted.password)
  return store.transaction(function()
    request:audit("user.create", wanted.name, { role = wanted.role })
    return users.insert(wanted.name, wanted.role, hash)
  end)
end

---@param request djlua.Request
---@param id integer
---@param change { role: djlua.Role?, disabled: boolean? }
---@return djlua.User
function users.update(request, id, change)
  return store.transaction(function(db)
    local name = users.get(id).name
    local sql = "UPDATE users SET role = coalesce(?, role), disabled = coalesce(?, disabled) WHERE id = ?"
    db:all(sql, change.role, change.disabled, id)
    if not db:first "SELECT 1 AS found FROM users WHERE role = 'admin' AND NOT disabled" then
      refuse(409, "last_admin", "The console needs an admin. Make another one first.")
    end
    if change.disabled then sessions.close_all(id) end
    request:audit("user.update", name, change)
    return users.get(id)
  end)
end

---Whoever knew the old password may have made sessions and tokens with it, so those end.
---@param user djlua.User
---@param hash string
function users.replace_password(user, hash)
  local db = store.db()
  db:all("UPDATE users SET password_hash = ? WHERE id = ?", hash, user.id)
  db:all("DELETE FROM tokens WHERE user_id = ?", user.id)
  sessions.close_all(user.id)
  attempts.forgive(user.name)
end

---@param request djlua.Request
---@param id integer
---@param password string
function users.reset_password(request, id, password)
  local user, hash = users.get(id), passwords.hash(password)
  store.transaction(function()
    users.replace_password(user, hash)
    request:audit("user.reset_password", user.name)
  end)
end

return users
