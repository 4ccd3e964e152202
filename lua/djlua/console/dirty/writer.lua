-- Puts shelves of dirty records into the index, and takes them out. The caller has begun a transaction.
local ffi = require "ffi"
local C = require "djlua.c"
local Records = require "djlua.replay.records"
local fault = require "djlua.fault"
local json = require "djlua.json"
local masking = require "djlua.history.masking"
local privacy = require "djlua.console.dirty.privacy"
local receipt = require "djlua.run.receipt"

---@class djlua.DirtyWriter
---@field private db djlua.Sqlite
---@field private room number The most bytes that the index may have.
---@field private block any
---@field private labels table<integer, table<string, { id: integer, shown: string? }>> By facet, and then by text.
---@field private harmless table<string, boolean> Reasons that a row had without being quoted by them.
local Writer = {}
Writer.__index = Writer

local KIND_BYTES, MEMBER_BYTES = ffi.sizeof "DirtyKind", ffi.sizeof "DirtyMember"

---@param scope djlua.Scope
---@param db djlua.Sqlite
---@param room number
---@return djlua.DirtyWriter
function Writer.new(scope, db, room)
  local block, labels = scope:hold(ffi.new "DirtyBlock", C.dirty_block_free), {}
  for facet = 0, C.FACET_REASON do
    labels[facet] = {}
  end
  return setmetatable({ db = db, room = room, block = block, labels = labels, harmless = {} }, Writer)
end

---@private
---@param facet integer
---@param text string
---@param shown string?
---@return integer
function Writer:label(facet, text, shown)
  local db, known = self.db, self.labels[facet]
  local label = known[text]
    or db:first("SELECT id, shown FROM labels WHERE facet = ? AND text = ?", facet, text)
    or db:first("INSERT INTO labels (facet, text, shown) VALUES (?, ?, ?) RETURNING id, shown", facet, text, shown)
  known[text] = label
  if label.shown and label.shown ~= shown then
    label.shown = nil
    db:all("UPDATE labels SET shown = NULL WHERE id = ?", label.id)
  end
  return label.id
end

---@private
---@param index integer
---@return any
function Writer:record(index)
  local record = ffi.new "Record"
  C.dirty_block_record(self.block, index, record)
  return record
end

---@private
---@param reason string
---@return boolean
function Writer:is_harmless(reason)
  local sql = "SELECT 1 FROM labels WHERE facet = ? AND text = ? AND shown = ?"
  return self.harmless[reason] or self.db:first(sql, C.FACET_REASON, privacy.gist(reason), reason) ~= nil
end

---What a reason quotes is in every row that has it. So one row that lacks a word shows that it is the rule's own.
---@private
---@param note any
---@param personal djlua.PersonalFields
---@return string
function Writer:masked_reason(note, personal)
  local first, last = self:record(note.first), self:record(note.last)
  local own = Records.text(first, C.RECORD_REASON)
  if note.gist.bytes == nil and self:is_harmless(own) then return own end
  local reason = note.gist.bytes ~= nil and ffi.string(note.gist.bytes, note.gist.length) or own
  local function mask(record)
    local cells, text = privacy.unpack(Records.text(record, C.RECORD_RAW))
    return privacy.reason(reason, cells, text, personal)
  end
  local masked = mask(first)
  if masked ~= reason and not note.varies then masked = mask(last) end
  if masked == own and not note.varies then self.harmless[own] = true end
  return masked
end

---@private
---@param personal djlua.PersonalFields
function Writer:label_kinds(personal)
  for i = 0, self.block.kind_count - 1 do
    local labels, note = self.block.kinds[i].labels, self.block.notes[i]
    local record, reason = self:record(note.first), self:masked_reason(note, personal)
    for facet = C.FACET_JOB, C.FACET_RULE do
      labels[facet] = self:label(facet, Records.text(record, facet))
    end
    labels[C.FACET_FIELD] = self:label(C.FACET_FIELD, masking.text(Records.text(record, C.RECORD_FIELD)))
    local is_exact = not note.varies and not reason:find "%*" and #reason < 400
    labels[C.FACET_REASON] = self:label(C.FACET_REASON, privacy.gist(reason), is_exact and reason or nil)
  end
end

---@param record any
---@return string? # As JSON, if the run's receipt says.
local function personal_list(record)
  local job, step = Records.text(record, C.RECORD_JOB), Records.text(record, C.RECORD_STEP)
  local function load(name)
    local as_job = { step = name } --[[@as any]]
    local ok, noted = pcall(receipt.load, as_job, Records.text(record, C.RECORD_RUN))
    return ok and noted or nil
  end
  local noted = step == job and load(nil) or load(step)
  return noted and noted.personal and json.encode(json.array(noted.personal))
end

---@param bytes any
---@param length any
---@return any
local function blob(bytes, length) return ffi.new("Text", ffi.cast("const char *", bytes), length) end

---@private
---@param shelf integer
---@param stretch { age: number, list: string?, personal: djlua.PersonalFields } What the blocks of its run share.
---@return number bytes
function Writer:store_block(shelf, stretch)
  local block, db = self.block, self.db
  self:label_kinds(stretch.personal)
  db:all(
    "INSERT INTO contents (personal, members, words, records) VALUES (?, ?, ?, ?)",
    stretch.list,
    blob(block.members, block.count * MEMBER_BYTES),
    blob(block.words.bytes, block.words.length),
    blob(block.compressed.bytes, block.compressed.length)
  )
  local labels = block.kinds[0].labels
  db:all(
    [[INSERT INTO blocks (age, id, shelf, job, run, step, count, kinds)
      VALUES (?, last_insert_rowid(), ?, ?, ?, ?, ?, ?)]],
    stretch.age,
    shelf,
    labels[C.FACET_JOB],
    labels[C.FACET_RUN],
    labels[C.FACET_STEP],
    block.count,
    blob(block.kinds, block.kind_count * KIND_BYTES)
  )
  return tonumber(block.words.length + block.compressed.length) + block.count * MEMBER_BYTES
end

---@param shelf integer
function Writer:clear(shelf)
  self.db:all("DELETE FROM contents WHERE id IN (SELECT id FROM blocks WHERE shelf = ?)", shelf)
  self.db:all("DELETE FROM blocks WHERE shelf = ?", shelf)
end

---@param shelf integer
---@param records djlua.Records In place of those that it had.
---@param place djlua.DirtyShelf
function Writer:fill(shelf, records, place)
  local block, offset, usual = self.block, ffi.new "uint64_t[1]", ffi.new "Record" --[[@as any]]
  for part, text in pairs(place.usual or {}) do
    usual.parts[C["RECORD_" .. part:upper()]] = { text, #text }
  end
  self:clear(shelf)
  local stretches, bytes, left_out = {}, 0, 0
  while offset[0] < records:size() do
    fault.call(nil, C.dirty_block_fill, block, records.handle, offset, usual)
    local first = self:record(0)
    local is_wanted = not place.job or Records.text(first, C.RECORD_JOB) == place.job
    if is_wanted and bytes >= self.room then
      left_out = left_out + block.count
    elseif is_wanted then
      local key = Records.text(first, C.RECORD_RUN) .. "." .. Records.text(first, C.RECORD_STEP)
      if not stretches[key] then
        local list = personal_list(first)
        stretches[key] = { age = -tonumber(block.started), list = list, personal = privacy.personal_fields(list) }
      end
      bytes = bytes + self:store_block(shelf, stretches[key])
    end
  end
  self.db:all("UPDATE shelves SET left_out = ? WHERE id = ?", left_out, shelf)
end

---@return number # Of the bytes that are in use, as a share of the room.
function Writer:fullness()
  local sql = "SELECT (page_count - freelist_count) * page_size AS bytes "
    .. "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
  return self.db:first(sql).bytes / self.room
end

---Leaves out the oldest records until the rest fit.
function Writer:keep_within_room()
  local db = self.db
  while self:fullness() > 1 do
    local oldest = db:first "SELECT age, id, shelf, count FROM blocks ORDER BY age DESC, id DESC LIMIT 1"
    if not oldest then return end
    db:all("DELETE FROM contents WHERE id = ?", oldest.id)
    db:all("DELETE FROM blocks WHERE age = ? AND id = ?", oldest.age, oldest.id)
    db:all("UPDATE shelves SET left_out = left_out + ? WHERE id = ?", oldest.count, oldest.shelf)
  end
end

---Call it last.
function Writer:tidy()
  self.db:all("DELETE FROM labels WHERE facet = ? AND id NOT IN (SELECT run FROM blocks)", C.FACET_RUN)
  self.db:script "PRAGMA incremental_vacuum"
end

return Writer
