-- The entries of a dictionary. Codes and values are text, kept exactly as they were given.
local json = require "djlua.json"
local refuse = require "djlua.console.refuse"

local entries = { MOST = 500000, LONGEST_CODE = 500, LONGEST_VALUE = 4000 }

local PUT = "INSERT OR REPLACE INTO dictionary_entries (dictionary_id, code, value) VALUES (?, ?, ?)"
local MATCHING = [[
FROM dictionary_entries WHERE dictionary_id = ?1
AND (?2 = '' OR instr(lower(code), lower(?2)) OR instr(lower(value), lower(?2)))]]

---@class djlua.EntryChange
---@field code string
---@field value any Text, or null to remove the entry.
---@field was any The value that the editor saw, or null for a new entry.

---@param db djlua.Sqlite
---@param row any Of the dictionary.
---@param query { search: string?, limit: integer, offset: integer }
---@return { items: table[], total: integer }
function entries.page(db, row, query)
  local search, sql = query.search or "", "SELECT code, value " .. MATCHING .. " ORDER BY code LIMIT ?3 OFFSET ?4"
  return {
    items = db:all(sql, row.id, search, query.limit, query.offset),
    total = search == "" and row.entries or db:first("SELECT count(*) AS total " .. MATCHING, row.id, search).total,
  }
end

---@param db djlua.Sqlite
---@param row any
---@return integer
function entries.count(db, row)
  local count = db:first("SELECT count(*) AS count FROM dictionary_entries WHERE dictionary_id = ?", row.id).count
  if count > entries.MOST then
    refuse(422, "too_many_entries", ("A dictionary holds %d entries at most."):format(entries.MOST))
  end
  return count
end

---Each change says what it replaces, so two editors get in each other's way only over one entry.
---@param db djlua.Sqlite
---@param row any
---@param changes djlua.EntryChange[]
function entries.change(db, row, changes)
  local where = " FROM dictionary_entries WHERE dictionary_id = ? AND code = ?"
  for _, change in ipairs(changes) do
    local code, found = change.code, db:first("SELECT value" .. where, row.id, change.code)
    local now = found and found.value or json.null
    if found and change.was == json.null then
      refuse(409, "repeated_code", ('The code "%s" is there already.'):format(code), { entry = code, value = now })
    elseif now ~= change.was then
      local message = ('Someone has changed the entry "%s" since it was read.'):format(code)
      refuse(409, "entry_changed", message, { entry = code, value = now })
    elseif change.value == json.null then
      db:all("DELETE" .. where, row.id, code)
    else
      db:all(PUT, row.id, code, change.value)
    end
  end
end

---@param db djlua.Sqlite
---@param row any
---@param read { codes: string[], values: string[] } With no code twice.
---@param mode "replace"|"merge"
function entries.put_all(db, row, read, mode)
  if mode == "replace" then db:all("DELETE FROM dictionary_entries WHERE dictionary_id = ?", row.id) end
  for i, code in ipairs(read.codes) do
    db:all(PUT, row.id, code, read.values[i])
  end
end

return entries
