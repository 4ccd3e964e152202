-- What takes a user's own password. It is judged outside a transaction, so each looks again before it acts.
local attempts = require "djlua.console.accounts.attempts"
local audit = require "djlua.console.audit"
local passwords = require "djlua.console.accounts.passwords"
local refuse = require "djlua.console.refuse"
local sessions = require "djlua.console.accounts.sessions"
local store = require "djlua.console.store"
local users = require "djlua.console.accounts.users"

local login = {}

---@param user djlua.User As it was when its password was judged.
---@return boolean
local function still_stands(user)
  local now = users.get(user.id)
  return now.disabled == 0 and now.password_hash == user.password_hash
end

---@param request djlua.Request
---@param name string
---@param password string
function login.enter(request, name, password)
  attempts.begin(request, name)
  local user = users.named(name)
  local matches = passwords.matches(user and user.password_hash, password)
  local is_in = store.transaction(function()
    if not (user and matches and still_stands(user)) then
      audit.note({ address = request.address }, "session.refuse", user and user.name)
      return false
    end
    attempts.forgive(name, request.address)
    sessions.open(request, users.get(user.id))
    request:audit("session.open", user.name)
    return true
  end)
  if not is_in then refuse(401, "wrong_login", "The name or the password is wrong.") end
end

---Ends the user's other sessions. Tokens go on.
---@param request djlua.Request
---@param current string
---@param password string
function login.change_password(request, current, password)
  local user = users.get(request.user.id)
  attempts.begin(request, user.name)
  local hash = passwords.matches(user.password_hash, current) and passwords.hash(password)
  store.transaction(function(db)
    if not (hash and still_stands(user)) then
      refuse(422, "wrong_password", "The current password is wrong.", { field = "current_password" })
    end
    db:all("UPDATE users SET password_hash = ? WHERE id = ?", hash, user.id)
    attempts.forgive(user.name, request.address)
    sessions.close_all(user.id, request.user.session)
    request:audit("user.change_password", user.name)
  end)
end

return login
