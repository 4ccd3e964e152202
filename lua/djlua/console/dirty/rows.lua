-- The records that a filter selects, as the browser shows them.
local ffi = require "ffi"
local C = require "djlua.c"
local Records = require "djlua.replay.records"
local Sieve = require "djlua.console.dirty.sieve"
local fault = require "djlua.fault"
local privacy = require "djlua.console.dirty.privacy"
local refuse = require "djlua.console.refuse"

local rows = {}

---@class djlua.DirtyRow
---@field id string
---@field job string
---@field run string
---@field step string
---@field rule string
---@field field string?
---@field reason string
---@field source string?
---@field position string?
---@field node string?
---@field time string?
---@field cells djlua.DirtyCell[]
---@field text string? Of a record that did not parse.
---@field is_bytes boolean? That text is base64.
---@field is_cut boolean? A list has only the start of long values, and of wide rows.

local NAMED, OPTIONAL = { "job", "run", "step", "rule", "reason" }, { "field", "source", "position", "node", "time" }
local LISTED_BYTES, LISTED_CELLS = 400, 60 -- a whole number of base64's groups

---@param text string?
---@param row djlua.DirtyRow
---@return string?
local function cut(text, row)
  if not text or #text <= LISTED_BYTES then return text end
  row.is_cut = true
  return (text:sub(1, LISTED_BYTES + 1):gsub("[^\128-\191][\128-\191]*$", ""))
end

---@param row djlua.DirtyRow
local function shorten(row)
  local cells = {}
  for _, cell in ipairs(row.cells) do
    cell.value = cut(cell.value, row)
    cells[#cells + 1] = (#cells < LISTED_CELLS or cell.name == row.field) and cell or nil
  end
  row.is_cut = row.is_cut or #cells < #row.cells or nil
  row.cells, row.text = cells, cut(row.text, row)
  row.reason = cut(row.reason, row) --[[@as string]]
end

---@class djlua.LoadedBlock
---@field id integer
---@field handle any
---@field personal djlua.PersonalFields

---@param db djlua.Sqlite
---@param handle any A DirtyBlock.
---@param id integer
---@return djlua.LoadedBlock?
function rows.load(db, handle, id)
  local cells = db:each("SELECT records, personal FROM contents WHERE id = ?", id)()
  if not cells then return nil end
  fault.call(nil, C.dirty_block_load, handle, cells)
  local list = cells[1].kind == C.CELL_TEXT and ffi.string(cells[1].bytes, cells[1].length) or nil
  return { id = id, handle = handle, personal = privacy.personal_fields(list) }
end

---@param block djlua.LoadedBlock
---@param index integer
---@param is_masked boolean
---@return djlua.DirtyRow
local function row_of(block, index, is_masked)
  local record, row = ffi.new "Record", { id = ("%d-%d"):format(block.id, index) }
  C.dirty_block_record(block.handle, index, record)
  for _, name in ipairs(NAMED) do
    row[name] = Records.text(record, C["RECORD_" .. name:upper()])
  end
  for _, name in ipairs(OPTIONAL) do
    local text = Records.text(record, C["RECORD_" .. name:upper()])
    row[name] = text ~= "" and text or nil
  end
  row.cells, row.text = privacy.unpack(Records.text(record, C.RECORD_RAW))
  row.is_bytes = row.text and row.reason:find "; raw is base64$" and true
  if is_masked then privacy.mask(row, block.personal) end
  return row
end

---@param text string?
---@return djlua.DirtyCursor?
local function cursor_of(text)
  if not text then return nil end
  local time, block, index = text:match "^(%d+)%-(%d+)%-(%d+)$"
  if not time then refuse.invalid("after", 'must be the "next" of an earlier page') end
  return { age = -tonumber(time), block = tonumber(block), index = tonumber(index) }
end

---@param db djlua.Sqlite
---@param scope djlua.Scope
---@param query djlua.DirtyFilter|{ limit: integer, after: string? }
---@param is_masked boolean
---@return { items: djlua.DirtyRow[], next: string? }
function rows.page(db, scope, query, is_masked)
  local sieve, from, items = Sieve.new(scope, db, query), cursor_of(query.after), {}
  local handle = scope:hold(ffi.new "DirtyBlock", C.dirty_block_free)
  for id, age in sieve:blocks(from) do
    local block = nil
    for i = 0, sieve.handle.picked_count - 1 do
      local index = sieve.handle.picked[i]
      if not from or from.block ~= id or index >= from.index then
        if #items == query.limit then return { items = items, next = ("%d-%d-%d"):format(-age, id, index) } end
        block = block or assert(rows.load(db, handle, id))
        items[#items + 1] = row_of(block, index, is_masked)
        shorten(items[#items])
      end
    end
  end
  return { items = items }
end

---@param db djlua.Sqlite
---@param scope djlua.Scope
---@param id string
---@param is_masked boolean
---@return djlua.DirtyRow?
function rows.find(db, scope, id, is_masked)
  local number, index = id:match "^(%d+)%-(%d+)$"
  local handle = scope:hold(ffi.new "DirtyBlock", C.dirty_block_free) --[[@as any]]
  local block = number and rows.load(db, handle, tonumber(number) --[[@as integer]])
  return block and tonumber(index) < handle.count and row_of(block, tonumber(index) --[[@as integer]], is_masked) or nil
end

return rows
