-- Keeps the copies of dictionaries up to date: the files that jobs read, and the hashes in Redis.
--
-- A server gets one dictionary at a time, so an older revision never lands on a newer one, and one that is silent holds
-- up no other server.
local datasources = require "djlua.console.datasources"
local dictionaries = require "djlua.console.dictionaries"
local errand = require "djlua.console.errand"
local form = require "djlua.console.managing.form"
local publishing = require "djlua.console.dictionaries.publishing"
local store = require "djlua.console.store"

local chore = {}

local SEND_SECONDS, FILE_SECONDS = 60, 10

---@type table<integer, { id: integer, source: any, filled: djlua.Filled, errand: any }> By the data source's id.
local sending = {}
local files_due = 0

-- A request writes the file itself just after its change. This is for one that was killed, or found the disk full.
---@param db djlua.Sqlite
local function mend_files(db)
  if store.now() < files_due then return end
  files_due = store.now() + FILE_SECONDS
  for _, row in ipairs(db:all "SELECT name FROM dictionaries WHERE filed_revision <> revision") do
    dictionaries.file(row.name)
  end
end

local function collect()
  for source_id, try in pairs(sending) do
    local has_ended, revision, problem = try.errand:poll()
    if has_ended then
      sending[source_id] = nil
      local said = problem and form.without_secrets(problem.message, try.filled)
      publishing.settle(try.id, try.source, { revision = revision, problem = said })
    end
  end
end

---@param row any
---@param source any
local function send(row, source)
  if not publishing.can_go_to(source) then error(("the data source %s is read-only"):format(source.name), 0) end
  local filled = form.of_row(source)
  local terms = datasources.terms(source, filled, "read")
  local order = { id = row.id, terms = terms, hash = publishing.hash_of(source, row.name) }
  local started = errand.start("djlua.console.dictionaries.send", order, { seconds = SEND_SECONDS })
  sending[source.id] = { id = row.id, source = source, filled = filled, errand = started }
end

---@param id integer
---@return boolean
local function is_being_sent(id)
  for _, try in pairs(sending) do
    if try.id == id then return true end
  end
  return false
end

---@param db djlua.Sqlite
function chore.tick(db)
  collect()
  for _, row in ipairs(publishing.due(db)) do
    local source = not sending[row.redis_id] and not is_being_sent(row.id) and publishing.source_of(db, row)
    if source then
      local ok, problem = pcall(send, row, source)
      if not ok then publishing.settle(row.id, source, { problem = tostring(problem) }) end
    end
  end
  mend_files(db)
end

function chore.stop()
  for _, try in pairs(sending) do
    try.errand:close()
  end
  sending = {}
end

return chore
