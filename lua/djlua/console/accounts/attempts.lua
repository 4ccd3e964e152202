-- Limits on guessing a password. An attempt is counted before it is judged, so that guesses sent together cannot
-- outrun the count. A name that nobody has is counted as any other.
local refuse = require "djlua.console.refuse"
local secret = require "djlua.console.accounts.secret"
local store = require "djlua.console.store"

local attempts = {}

local WINDOW = 15 * 60

-- The first is the tightest, so that one stranger cannot lock a user out everywhere.
local LIMITS = {
  { "account = ?1 AND address = ?2", 5 },
  { "address = ?2", 30 },
  { "account = ?1", 50 },
}

---A digest, since people do type a password where the name belongs.
---@param name string
---@return string
local function account_of(name) return secret.digest(name:lower()) end

---One machine has all of an IPv6 /64 to choose from.
---@param address string
---@return string
local function network_of(address)
  if not address:find ":" then return address end
  local _, colons = address:gsub(":", "")
  local whole = address:gsub("::", (":0"):rep(8 - colons) .. ":"):gsub("^:", "0:")
  return whole:match "^%x*:%x*:%x*:%x*" or address
end

---Raises if there have been too many.
---@param request djlua.Request
---@param name string
function attempts.begin(request, name)
  local account, address, now = account_of(name), network_of(request.address), store.now()
  store.transaction(function(db)
    db:all("DELETE FROM login_attempts WHERE at <= ?", now - WINDOW)
    for _, limit in ipairs(LIMITS) do
      local sql = ("SELECT at FROM login_attempts WHERE %s ORDER BY at DESC LIMIT 1 OFFSET ?3"):format(limit[1])
      local oldest = db:first(sql, account, address, limit[2] - 1)
      if oldest then
        local seconds = math.ceil(oldest.at + WINDOW - now)
        request.reply_headers["Retry-After"] = tostring(seconds)
        local message = ("Too many wrong passwords. Try again in %d min."):format(math.ceil(seconds / 60))
        refuse(429, "too_many_attempts", message, { retry_after = seconds })
      end
    end
    db:insert("login_attempts", { account = account, address = address, at = now })
  end)
end

---@param name string
---@param address string? Only those from there.
function attempts.forgive(name, address)
  local sql = "DELETE FROM login_attempts WHERE account = ?1 AND (?2 IS NULL OR address = ?2)"
  store.db():all(sql, account_of(name), address and network_of(address))
end

return attempts
