-- What a program sends in place of a login.
local paging = require "djlua.console.paging"
local refuse = require "djlua.console.refuse"
local roles = require "djlua.console.roles"
local secret = require "djlua.console.accounts.secret"
local store = require "djlua.console.store"

local tokens = {}

local DAY = 24 * 3600
local SHOWN = "SELECT t.*, u.name AS user FROM tokens t JOIN users u ON u.id = t.user_id"

---@param text string
---@return djlua.Caller?
function tokens.caller(text)
  local found = store.db():first(
    [[SELECT u.id, u.name, u.role, t.name AS token, t.role AS token_role, t.digest, t.used_at
      FROM tokens t JOIN users u ON u.id = t.user_id WHERE t.digest = ? AND t.expires_at > ? AND NOT u.disabled]],
    secret.digest(text),
    store.now()
  )
  if not found then return nil end
  secret.note_use("tokens", found)
  return { id = found.id, name = found.name, role = roles.lesser(found.role, found.token_role), token = found.token }
end

---@param request djlua.Request
---@return integer? # Whose tokens it may see; nil for everyone's.
local function owner_seen(request) return not request:can "admin" and request.user.id or nil end

---@param request djlua.Request
---@return table
function tokens.list(request)
  local list = { sql = SHOWN .. " WHERE ?1 IS NULL OR user_id = ?1", order = "t.id DESC" }
  return paging(store.db(), list, request.query, owner_seen(request))
end

---@param request djlua.Request
---@param wanted { name: string, role: djlua.Role, days: integer }
---@return table # With its secret, which is never seen again.
function tokens.create(request, wanted)
  if not request:can(wanted.role) then
    refuse(403, "forbidden", "A token cannot have a greater role than its owner.", { field = "role" })
  end
  local now, text, digest = store.now(), secret.new "djlua_"
  return store.transaction(function(db)
    db:insert("tokens", {
      digest = digest,
      user_id = request.user.id,
      name = wanted.name,
      role = wanted.role,
      created_at = now,
      expires_at = now + wanted.days * DAY,
    })
    local made = db:first(SHOWN .. " WHERE t.digest = ?", digest)
    request:audit("token.create", wanted.name, { role = wanted.role, days = wanted.days })
    made.secret = text
    return made
  end)
end

---@param request djlua.Request
---@param id integer
function tokens.revoke(request, id)
  store.transaction(function(db)
    local found = db:first(SHOWN .. " WHERE t.id = ?1 AND (?2 IS NULL OR user_id = ?2)", id, owner_seen(request))
      or refuse.missing "token"
    db:all("DELETE FROM tokens WHERE id = ?", id)
    request:audit("token.revoke", found.name, { owner = found.user })
  end)
end

return tokens
