-- In a child: brings the index up to date with the shelves. A shelf that has changed is read again whole, and its old
-- records give way to the new in one transaction, so a kill leaves the index right as far as it goes.
local ffi = require "ffi"
local C = require "djlua.c"
local Scope = require "djlua.scope"
local Writer = require "djlua.console.dirty.writer"
local fault = require "djlua.fault"
local index = require "djlua.console.dirty.index"
local places = require "djlua.console.dirty.places"
local shelves = require "djlua.console.dirty.shelves"
local status = require "djlua.console.dirty.status"

local keeper = {}

local COMMIT_NANOSECONDS, LONGEST_LOG = 300e6, 4e6
-- A folder's time moves in ticks, so its stamp vouches only for what is listed a tick later.
local TICK_MILLISECONDS = 20

---@param db djlua.Sqlite
---@param writer djlua.DirtyWriter
---@param shelf djlua.DirtyShelf
local function take_in(db, writer, shelf)
  Scope.within(function(scope)
    local ok, records = xpcall(shelves.read, fault.of, scope, shelf)
    local failure = records --[[@as djlua.Fault]]
    local problem = not ok and failure.message or nil
    local id = db:first(
      [[INSERT INTO shelves (name, label, job, stamp, problem) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, problem = excluded.problem RETURNING id]],
      shelf.name,
      shelf.label,
      shelf.job,
      problem and places.last_wish() .. " " .. shelf.stamp or shelf.stamp,
      problem
    ).id
    if ok then writer:fill(id, records, shelf) end
  end)
  writer:keep_within_room()
end

---Takes out the shelves that are gone.
---@param db djlua.Sqlite
---@param writer djlua.DirtyWriter
---@param present djlua.DirtyShelf[]
---@return djlua.DirtyShelf[] # Those that must be read.
---@return boolean has_removed
local function compare(db, writer, present)
  local known, due, wish = {}, {}, places.last_wish()
  for _, row in ipairs(db:all "SELECT id, name, stamp, problem FROM shelves") do
    known[row.name] = row
  end
  for _, shelf in ipairs(present) do
    local row = known[shelf.name]
    local stamp = row and row.problem and wish .. " " .. shelf.stamp or shelf.stamp
    due[#due + 1] = (not row or row.stamp ~= stamp) and shelf or nil
    known[shelf.name] = nil
  end
  for _, gone in pairs(known) do
    writer:clear(gone.id)
    db:all("DELETE FROM shelves WHERE id = ?", gone.id)
  end
  return due, next(known) ~= nil
end

---@param db djlua.Sqlite
---@param writer djlua.DirtyWriter
---@param due djlua.DirtyShelf[]
local function take_in_all(db, writer, due)
  local done = 0
  if due[1] then db:all("UPDATE state SET fingerprint = '', shelves_due = ?, shelves_done = 0", #due) end
  while done < #due do
    db:transaction(function()
      local deadline = C.clock_nanoseconds() + COMMIT_NANOSECONDS
      repeat
        done = done + 1
        take_in(db, writer, due[done])
      until done == #due or C.clock_nanoseconds() > deadline
      db:all("UPDATE state SET shelves_done = ?", done)
    end)
    db:checkpoint(LONGEST_LOG)
  end
end

---@param db djlua.Sqlite
---@param present djlua.DirtyShelf[]
---@return djlua.DirtyShelf[]
local function left_out(db, present)
  local is_short, due = {}, {}
  for _, row in ipairs(db:all "SELECT name FROM shelves WHERE left_out > 0 AND problem IS NULL") do
    is_short[row.name] = true
  end
  for _, shelf in ipairs(present) do
    due[#due + 1] = is_short[shelf.name] and shelf or nil
  end
  return due
end

---@param scope djlua.Scope
local function update(scope)
  local db, own = index.open_to_write(scope), places.own()
  local writer, fingerprint = Writer.new(scope, db, status.room()), places.fingerprint(own)
  local is_new = db:first("SELECT fingerprint FROM state").fingerprint ~= fingerprint
  if is_new then C.patience_sleep(TICK_MILLISECONDS) end
  local present, due, has_removed = shelves.list(own), {}, false
  db:transaction(function()
    due, has_removed = compare(db, writer, present)
  end)
  take_in_all(db, writer, due)
  if not is_new and not has_removed and not due[1] and writer:fullness() <= 1 then return end
  if writer:fullness() < 0.5 then take_in_all(db, writer, left_out(db, present)) end
  db:transaction(function()
    writer:keep_within_room()
    writer:tidy()
    db:all("UPDATE state SET fingerprint = ?, shelves_due = 0, shelves_done = 0", fingerprint)
  end)
  db:set_wait(1)
  db:checkpoint(0) -- the log may still have rows that are gone
end

---Waits for whoever is at it now. When it returns, the index has all that the shelves had when it was called.
function keeper.update()
  Scope.within(function(scope)
    local lock = ffi.new "int[1]"
    fault.call(nil, C.replay_lock, index.folder(), lock)
    scope:hold(lock[0], C.replay_unlock)
    local ok, problem = pcall(Scope.within, update)
    if ok then return end
    if not index.is_damage(problem) then error(problem) end
    index.remove()
    Scope.within(update)
  end)
end

return keeper
