-- A browser's login, held in a cookie.
local secret = require "djlua.console.accounts.secret"
local settings = require "djlua.console.settings"
local store = require "djlua.console.store"

local sessions = {}

local LONGEST_IDLE, LONGEST_LIFE = 12 * 3600, 7 * 24 * 3600

---With the prefix, a browser lets no other host and no plain connection set it.
---@return string
function sessions.cookie_name() return settings.is_secure() and "__Host-djlua_session" or "djlua_session" end

---@param request djlua.Request
---@param value string
---@param seconds integer
local function set_cookie(request, value, seconds)
  local cookie = ("%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict"):format(sessions.cookie_name(), value, seconds)
  request.reply_headers["Set-Cookie"] = settings.is_secure() and cookie .. "; Secure" or cookie
end

---@param session string Its secret.
---@return string
function sessions.csrf_token(session) return secret.digest("csrf " .. session) end

---@param cookies string
---@return djlua.Caller?
function sessions.caller(cookies)
  local session = ("; " .. cookies):match("; *" .. sessions.cookie_name():gsub("%-", "%%-") .. "=(%x+)")
  local found = session
    and store.db():first(
      [[SELECT u.id, u.name, u.role, s.digest, s.used_at FROM sessions s JOIN users u ON u.id = s.user_id
        WHERE s.digest = ? AND s.used_at > ? AND s.created_at > ? AND NOT u.disabled]],
      secret.digest(session),
      store.now() - LONGEST_IDLE,
      store.now() - LONGEST_LIFE
    )
  if not found then return nil end
  secret.note_use("sessions", found)
  return { id = found.id, name = found.name, role = found.role, session = session }
end

---Ends the request's own, if it has one.
---@param request djlua.Request
function sessions.close(request)
  local session = request.user and request.user.session
  if session then store.db():all("DELETE FROM sessions WHERE digest = ?", secret.digest(session)) end
  set_cookie(request, "", 0)
end

---From now on the request is this user's.
---@param request djlua.Request
---@param user djlua.User
function sessions.open(request, user)
  local db, now, session, digest = store.db(), store.now(), secret.new()
  sessions.close(request)
  db:all("DELETE FROM sessions WHERE used_at <= ? OR created_at <= ?", now - LONGEST_IDLE, now - LONGEST_LIFE)
  db:insert("sessions", { digest = digest, user_id = user.id, created_at = now, used_at = now })
  db:all("UPDATE users SET last_login_at = ? WHERE id = ?", now, user.id)
  request.user = { id = user.id, name = user.name, role = user.role, session = session, address = request.address }
  set_cookie(request, session, LONGEST_LIFE)
end

---@param user_id integer
---@param spared string? The secret of one that goes on.
function sessions.close_all(user_id, spared)
  store
    .db()
    :all("DELETE FROM sessions WHERE user_id = ? AND digest IS NOT ?", user_id, spared and secret.digest(spared))
end

return sessions
