-- Who changed what. An entry is written in the transaction of its change, so neither stands without the other.
local json = require "djlua.json"
local paging = require "djlua.console.paging"
local store = require "djlua.console.store"

local audit = {}

---@param user { name: string, token: string?, address: string? }? Nil for the console itself.
---@param action string Such as "job.publish".
---@param subject string|integer|nil What it was done to.
---@param details table? Never a secret.
function audit.note(user, action, subject, details)
  store.db():insert("audit", {
    at = store.now(),
    user = user and user.name,
    token = user and user.token,
    address = user and user.address,
    action = action,
    subject = subject and tostring(subject),
    details = details and next(details) and json.encode(details),
  })
end

local MATCHING = [[FROM audit WHERE (?1 IS NULL OR user = ?1 COLLATE NOCASE) AND (?3 IS NULL OR subject = ?3)
  AND (?2 IS NULL OR action = ?2 OR substr(action, 1, length(?2) + 1) = ?2 || '.')]]

---@param query { user: string?, action: string?, subject: string?, limit: integer, offset: integer }
---@return { items: table[], total: integer } # The latest first.
function audit.list(query)
  local function shown(row)
    row.details = json.view(row.details or "{}")
    return row
  end
  local list = { sql = "SELECT * " .. MATCHING, order = "id DESC", show = shown }
  return paging(store.db(), list, query, query.user, query.action, query.subject)
end

return audit
