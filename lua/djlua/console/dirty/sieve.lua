-- A filter, held against the index: see runtime/console/dirty/sieve.h.
local ffi = require "ffi"
local C = require "djlua.c"
local fault = require "djlua.fault"
local index = require "djlua.console.dirty.index"
local privacy = require "djlua.console.dirty.privacy"
local refuse = require "djlua.console.refuse"
local tables = require "djlua.tables"

---@class djlua.DirtyFilter
---@field job string?
---@field run string?
---@field step string?
---@field rule string?
---@field field string?
---@field reason string?
---@field day string? As 2024-06-15.
---@field zone string? Of the days; by default UTC.
---@field text string?

---@class djlua.DirtySieve
---@field handle any
---@field private db djlua.Sqlite
---@field private scope djlua.Scope
local Sieve = {}
Sieve.__index = Sieve

local DAY, NO_LABEL, MOST_CHOICES = 86400, 0, 100

local problem = ffi.new "Error" --[[@as any]]

---As fault.call, which would make an Error for each of many thousand blocks.
---@param status any
local function check(status)
  if status ~= C.OK then fault.fail("%s", ffi.string(problem.message)) end
end

---@param name string?
---@return any
function Sieve.zone_of(name)
  local zone = ffi.new "const Zone *[1]"
  if C.zone_find(name or "UTC", zone, problem) ~= C.OK then
    refuse.invalid("zone", "must be a time zone, such as Asia/Shanghai")
  end
  return zone[0]
end

---@param db djlua.Sqlite
---@param facet integer
---@param text string
---@return integer
local function label_of(db, facet, text)
  local function find(value) return db:first("SELECT id FROM labels WHERE facet = ? AND text = ?", facet, value) end
  local label = find(text) or facet == C.FACET_REASON and find(privacy.gist(text))
  return label and label.id or NO_LABEL
end

---@param scope djlua.Scope
---@param db djlua.Sqlite
---@param filter djlua.DirtyFilter
---@return djlua.DirtySieve
function Sieve.new(scope, db, filter)
  local handle = scope:hold(ffi.new "DirtySieve", function(held) C.buffer_free(held.sought) end) --[[@as any]]
  for i, name in ipairs(index.FACETS) do
    handle.wanted[i - 1] = filter[name] and label_of(db, i - 1, filter[name]) or C.DIRTY_ANY
  end
  local midnight = filter.day and require("djlua.std.time").parse(filter.day .. "T00:00:00Z")
  handle.wanted[C.FACET_DAY] = midnight and (midnight:epoch() >= 0 and midnight:epoch() / DAY or C.DIRTY_DAYS)
    or C.DIRTY_ANY
  handle.zone = Sieve.zone_of(filter.zone)
  local text = filter.text or ""
  if text:find "%z" or not C.utf8_valid(ffi.new("Text", text, #text)) then refuse.invalid("text", "must be text") end
  C.dirty_fold(handle.sought, text, #text, scope:hold(ffi.new "Buffer", C.buffer_free))
  return setmetatable({ handle = handle, db = db, scope = scope }, Sieve)
end

---@private
---@param id integer
---@return any # The block's members, and its words if text is sought.
function Sieve:contents(id)
  local columns = self.handle.sought.length > 0 and "members, words" or "members, NULL"
  return self.db:each("SELECT " .. columns .. " FROM contents WHERE id = ?", id)()
    or fault.fail "a block of the index is malformed"
end

---@class djlua.DirtyCursor
---@field age integer
---@field block integer
---@field index integer Of the first record that is wanted of that block.

---The blocks that have any of the records, in order. `handle.picked` says which.
---@param from djlua.DirtyCursor?
---@return fun(): integer?, integer? # A block's id and age.
function Sieve:blocks(from)
  local sql, handle = "SELECT id, age, kinds FROM blocks WHERE (age, id) >= (?, ?) ORDER BY age, id", self.handle
  local next_block = self.db:each(sql, from and from.age or -math.huge, from and from.block or 0)
  return function()
    for cells in next_block do
      if C.dirty_sieve_concerns(handle, cells + 2, 0) then
        local id = tonumber(cells[0].integer) --[[@as integer]]
        check(C.dirty_sieve_pick(handle, cells + 2, self:contents(id), problem))
        if handle.picked_count > 0 then return id, tonumber(cells[1].integer) end
      end
    end
  end
end

---@private
function Sieve:tally()
  local handle, scope = self.handle, self.scope
  handle.label_count = self.db:first("SELECT coalesce(max(id), 0) + 1 AS count FROM labels").count
  handle.tallies = scope:hold(ffi.new("DirtyTally[?]", handle.label_count))
  handle.days = scope:hold(ffi.new("uint32_t[?]", C.DIRTY_DAYS))
  local has_text = handle.sought.length > 0
  for cells in self.db:each "SELECT id, kinds FROM blocks" do
    if C.dirty_sieve_concerns(handle, cells + 1, 1) then
      local contents = has_text and self:contents(tonumber(cells[0].integer) --[[@as integer]]) or nil
      check(C.dirty_sieve_count(handle, cells + 1, contents, problem))
    end
  end
end

---@class djlua.DirtyFacet
---@field items { value: string, label: string, count: integer }[]
---@field total integer How many values there are.

---@private
---@param name string
---@param ids integer[] Of its labels that have any records.
---@return djlua.DirtyFacet
function Sieve:facet(name, ids)
  local tallies, total = self.handle.tallies, #ids
  if name ~= "run" then -- of which the latest are listed, and not the largest
    tables.sort_down(ids, function(id) return tallies[id].count end)
    ids = { unpack(ids, 1, math.min(#ids, MOST_CHOICES)) }
  end
  local items = self.db:all(
    [[SELECT l.id, text AS value, coalesce(shown, text) AS label FROM json_each(?) AS wanted
      CROSS JOIN labels l ON l.id = wanted.value ORDER BY iif(?, text, -key) DESC LIMIT ?]],
    "[" .. table.concat(ids, ",") .. "]",
    name == "run",
    MOST_CHOICES
  )
  for _, item in ipairs(items) do
    item.count = tallies[item.id].count
  end
  return { items = items, total = total }
end

---@return integer total
---@return table<string, djlua.DirtyFacet>
function Sieve:count()
  self:tally()
  local handle, ids, facets = self.handle, {}, { day = { items = {}, total = 0 } }
  for i in ipairs(index.FACETS) do
    ids[i] = {}
  end
  for id = 1, handle.label_count - 1 do
    if handle.tallies[id].count > 0 then table.insert(ids[handle.tallies[id].facet + 1], id) end
  end
  for i, name in ipairs(index.FACETS) do
    facets[name] = self:facet(name, ids[i])
  end
  for day = C.DIRTY_DAYS - 1, 0, -1 do
    if handle.days[day] > 0 then
      local date = os.date("!%Y-%m-%d", day * DAY)
      facets.day.total = facets.day.total + 1
      if facets.day.total <= MOST_CHOICES then
        table.insert(facets.day.items, { value = date, label = date, count = handle.days[day] })
      end
    end
  end
  return handle.total, facets
end

return Sieve
