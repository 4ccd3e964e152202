-- One-time links, which only someone at the command line can make: for the first admin, and for a lost password.
local audit = require "djlua.console.audit"
local fault = require "djlua.fault"
local passwords = require "djlua.console.accounts.passwords"
local refuse = require "djlua.console.refuse"
local secret = require "djlua.console.accounts.secret"
local sessions = require "djlua.console.accounts.sessions"
local spelling = require "djlua.spelling"
local store = require "djlua.console.store"
local users = require "djlua.console.accounts.users"

local setup = {}

local FIRST_LIFE, RECOVERY_LIFE = 24 * 3600, 3600

---Any earlier link stops working. The token is in the fragment, which a browser sends to no server or proxy.
---@param name string?
---@param life number
---@return string path
local function issue(name, life)
  local db, token, digest = store.db(), secret.new()
  db:all "DELETE FROM setup_links"
  db:insert("setup_links", { digest = digest, user = name, expires_at = store.now() + life })
  return "/setup#" .. token
end

---@return string? path Nil once there is a user.
function setup.first_link()
  return store.transaction(function() return not users.exist() and issue(nil, FIRST_LIFE) or nil end)
end

---@param name string
---@return string path
function setup.recovery_link(name)
  return store.transaction(function(db)
    local user = users.named(name)
    if not user then
      local admins = {}
      for i, admin in ipairs(db:all "SELECT name FROM users WHERE role = 'admin' ORDER BY name") do
        admins[i] = admin.name
      end
      if not admins[1] then fault.misuse(nil, "the console has no users yet: djlua serve prints a link to make one") end
      local hint = spelling.hint(name, admins)
      return fault.misuse(nil, 'no user "%s"%s; the admins are %s', name, hint, table.concat(admins, ", "))
    end
    audit.note(nil, "user.recovery_link", user.name)
    return issue(user.name, RECOVERY_LIFE)
  end)
end

---@param given { token: string, name: string }
---@return djlua.User? # Whom it recovers.
local function judge(given)
  local sql = "SELECT * FROM setup_links WHERE digest = ? AND expires_at > ?"
  local link = store.db():first(sql, secret.digest(given.token), store.now())
    or refuse(403, "bad_link", "This link has been used or has expired. The command line makes a new one.")
  if link.user and link.user:lower() ~= given.name:lower() then
    refuse.invalid("name", ("This link is for the user %s."):format(link.user))
  end
  return link.user and users.named(link.user)
end

---Makes or recovers the admin, and logs the request in.
---@param request djlua.Request
---@param given { token: string, name: string, password: string }
function setup.redeem(request, given)
  judge(given) -- so that a stranger costs no hash
  local hash = passwords.hash(given.password)
  store.transaction(function(db)
    local recovered = judge(given)
    db:all "DELETE FROM setup_links"
    if recovered then
      db:all("UPDATE users SET role = 'admin', disabled = 0 WHERE id = ?", recovered.id)
      users.replace_password(recovered, hash)
    end
    sessions.open(request, recovered and users.get(recovered.id) or users.insert(given.name, "admin", hash))
    request:audit(recovered and "user.recover" or "user.create", request.user.name, { role = "admin" })
  end)
end

return setup
