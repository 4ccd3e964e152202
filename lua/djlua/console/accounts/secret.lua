-- The secret of a session, a token or a link. Only its digest is stored: it is random, so a quick hash is enough.
local hash = require "djlua.std.hash"
local sealing = require "djlua.console.sealing"
local store = require "djlua.console.store"

local secret = {}

local USE_NOTED_EVERY = 300

---@param text string
---@return string
function secret.digest(text) return hash.sha256(text) or "" end

---@param prefix string?
---@return string secret
---@return string digest
function secret.new(prefix)
  local text = (prefix or "") .. sealing.random(32)
  return text, secret.digest(text)
end

---Seldom, and never at the cost of a wait or a failure: the request may only want to read.
---@param kept_in "sessions"|"tokens"
---@param found { digest: string, used_at: number? }
function secret.note_use(kept_in, found)
  local db, now = store.db(), store.now()
  if now - (found.used_at or 0) < USE_NOTED_EVERY then return end
  db:set_wait(0)
  pcall(db.all, db, ("UPDATE %s SET used_at = ? WHERE digest = ?"):format(kept_in), now, found.digest)
end

return secret
