-- Keeps the periods' digests in history.db, as a cache that readers fill.
--
-- Its tables have their version in their names and leave the file's alone, so that a djlua which knows nothing of them
-- can go on writing beside this one. A period never changes, and its digest is deleted with it.
local C = require "djlua.c"
local digest = require "djlua.history.digest"
local store = require "djlua.history.store"

local digests = {}

-- Between batches the file is left free for longer than a waiting run takes to look again.
local AT_A_TIME, WAIT, PAUSE_MILLISECONDS = 100, 0.1, 5

local TABLES = [[
CREATE TABLE IF NOT EXISTS kinds_v1 (id INTEGER PRIMARY KEY, facts TEXT NOT NULL UNIQUE, last_period INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS digests_v1 (
  period_id INTEGER PRIMARY KEY REFERENCES periods ON DELETE CASCADE, counts TEXT NOT NULL
)]]
-- A kind outlives the periods that have it, since none of those has a higher id than `last_period`.
local NOTE_KIND = [[
  INSERT INTO kinds_v1 (facts, last_period) VALUES (?1, ?2)
  ON CONFLICT (facts) DO UPDATE SET last_period = max(last_period, ?2) RETURNING id]]
local MISSING = "SELECT id FROM periods WHERE id NOT IN (SELECT period_id FROM digests_v1) ORDER BY id LIMIT ?"
local ARE_ALL_KEPT = "SELECT 1 AS yes WHERE (SELECT count(*) FROM periods) = (SELECT count(*) FROM digests_v1)"

---@param db djlua.Sqlite
---@return boolean is_done
local function put_some(db)
  db:script(TABLES)
  local missing, ids = db:all(MISSING, AT_A_TIME), {}
  for i = #missing, 1, -1 do -- the highest first, so that each kind is noted once
    local period_id = missing[i].id
    local counts = digest.make(db, period_id, function(facts)
      ids[facts] = ids[facts] or db:first(NOTE_KIND, facts, period_id).id
      return ids[facts]
    end)
    db:all("INSERT INTO digests_v1 VALUES (?, ?)", period_id, counts)
  end
  return #missing < AT_A_TIME
end

---Adds a batch of those that are missing, if the file can be written.
---@param db djlua.Sqlite A reader's, outside any snapshot.
---@return boolean has_more
function digests.add_some(db)
  if store.has_digests(db) and db:first(ARE_ALL_KEPT) then return false end
  local is_written, is_done = pcall(store.change, db.path, WAIT, put_some)
  return is_written and not is_done
end

---@param db djlua.Sqlite As for `add_some`.
function digests.add_all(db)
  while digests.add_some(db) do
    C.patience_sleep(PAUSE_MILLISECONDS)
  end
end

return digests
