-- Which dictionaries go to Redis, and how far each has got. console/chores/dictionaries.lua sends them.
local form = require "djlua.console.managing.form"
local redis = require "djlua.console.datasources.kinds.redis"
local store = require "djlua.console.store"

local publishing = {}

local LONGEST_PAUSE = 60
local AFRESH = "UPDATE dictionaries SET published_revision = 0, publish_due = 0 WHERE "

---@param source any A data source's row.
---@return boolean
function publishing.can_go_to(source) return source.kind == "redis" and source.read_only == 0 end

---An editor does not choose it, and so cannot replace any other key.
---@param source any
---@param name string
---@return string
function publishing.hash_of(source, name)
  return (form.settings_of(source).dictionary_prefix or redis.DICTIONARY_PREFIX) .. name
end

---@param db djlua.Sqlite
---@param row any A dictionary's.
---@return any source Or nil.
function publishing.source_of(db, row) return db:first("SELECT * FROM datasources WHERE id = ?", row.redis_id) end

---@param db djlua.Sqlite
---@param source any
---@return string[]
function publishing.names_at(db, source)
  local names = {}
  for i, row in ipairs(db:all("SELECT name FROM dictionaries WHERE redis_id = ? ORDER BY name", source.id)) do
    names[i] = row.name
  end
  return names
end

---For a data source that has changed, and may now be another server.
---@param db djlua.Sqlite
---@param source any
function publishing.start_again(db, source) db:all(AFRESH .. "redis_id = ?", source.id) end

---For a server that has lost the hash, or is back sooner than the next try.
---@param db djlua.Sqlite
---@param row any
function publishing.repeat_now(db, row) db:all(AFRESH .. "id = ?", row.id) end

---@param db djlua.Sqlite
---@param row any
---@return table? # As the API gives it.
function publishing.shown(db, row)
  local source = publishing.source_of(db, row)
  local state = row.published_revision == row.revision and "published" or row.publish_error and "failed" or "pending"
  return source
    and {
      datasource = source.name,
      hash = publishing.hash_of(source, row.name),
      state = state,
      published_at = row.published_at,
      error = row.publish_error,
      failures = row.publish_failures,
    }
end

---@param db djlua.Sqlite
---@return any[] rows
function publishing.due(db)
  local sql = [[
    SELECT * FROM dictionaries WHERE redis_id IS NOT NULL AND published_revision <> revision AND publish_due <= ?
    ORDER BY publish_due]]
  return db:all(sql, store.now())
end

---Notes how a try went, unless the dictionary should by now go somewhere else.
---@param id integer Of the dictionary.
---@param source any As it was when the try began.
---@param outcome { revision: integer?, problem: string? }
function publishing.settle(id, source, outcome)
  store.transaction(function(db)
    local row = db:first("SELECT * FROM dictionaries WHERE id = ?", id)
    local now = row and publishing.source_of(db, row)
    if not now or now.id ~= source.id or now.revision ~= source.revision then return end
    if outcome.revision then
      local sql = [[
        UPDATE dictionaries SET published_revision = ?, published_at = ?, publish_failures = 0, publish_error = NULL
        WHERE id = ?]]
      return db:all(sql, outcome.revision, store.now(), id)
    end
    local due = store.now() + math.min(2 ^ row.publish_failures, LONGEST_PAUSE)
    local sql = "UPDATE dictionaries SET publish_failures = ?, publish_error = ?, publish_due = ? WHERE id = ?"
    return db:all(sql, row.publish_failures + 1, outcome.problem, due, id)
  end)
end

return publishing
