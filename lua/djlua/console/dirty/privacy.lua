-- Dirty records as those may see them who may not see the rows: masked as the history masks its samples.
local ffi = require "ffi"
local C = require "djlua.c"
local masking = require "djlua.history.masking"
local secrets = require "djlua.secrets"
local terminal = require "djlua.show.terminal"

local privacy = {}

local WIDEST_GIST, MOST_NATURES = 200, 10000

---@class djlua.DirtyCell
---@field name string
---@field value string? Unless it is null.
---@field is_nested boolean?
---@field is_masked boolean?

---@alias djlua.PersonalFields table<string, boolean>|nil If nothing is known of the run, every field is taken for one.

local ITEM = ffi.gc(ffi.new "JsonItem", function(item) C.arena_free(item.arena) end) --[[@as any]]

---@param cell any
---@return string?
local function text_of(cell)
  if cell.kind == C.CELL_BOOLEAN then return tostring(cell.integer ~= 0) end
  return cell.kind > C.CELL_NULL and ffi.string(cell.bytes, cell.length) or nil
end

---@param raw string A JSON object, or the JSON string of a record that did not parse.
---@return djlua.DirtyCell[] cells With numbers as they are spelled.
---@return string? text
function privacy.unpack(raw)
  local is_row, cells = raw:find "^{" ~= nil, {}
  local json = (is_row and raw or "[" .. raw .. "]") .. ("\0"):rep(C.PADDING)
  local offset = C.json_item_next(json, 1, ITEM)
  if not is_row then return cells, text_of(ITEM.value) end
  while offset ~= 0 do
    cells[#cells + 1] = {
      name = ffi.string(ITEM.key.bytes, ITEM.key.length),
      value = text_of(ITEM.value),
      is_nested = ITEM.value.kind == C.CELL_JSON or nil,
    }
    offset = C.json_item_next(json, offset, ITEM)
  end
  return cells
end

local natures, nature_count = {}, 0

---@param name string
---@return djlua.FieldNature
local function nature_of(name)
  if not natures[name] then
    if nature_count == MOST_NATURES then
      natures, nature_count = {}, 0
    end
    natures[name], nature_count = masking.nature_of(name), nature_count + 1
  end
  return natures[name]
end

---@param cell djlua.DirtyCell
---@param personal djlua.PersonalFields
---@return boolean
local function is_hidden(cell, personal)
  if not cell.value then return false end
  local nature = (not personal or personal[cell.name]) and "personal" or nature_of(cell.name)
  return cell.is_nested or not masking.may_show(cell.value, nature)
end

---A record does not say who wrote its reason, so any may quote the row.
---@param reason string
---@param cells djlua.DirtyCell[]
---@param text string?
---@param personal djlua.PersonalFields
---@return string
function privacy.reason(reason, cells, text, personal)
  local hidden = { text }
  for _, cell in ipairs(cells) do
    hidden[#hidden + 1] = is_hidden(cell, personal) and cell.value or nil
  end
  return masking.reason(secrets.hide(reason), hidden)
end

---What reasons have in common that differ only in their numbers, which one row may mask and the next not.
---@param reason string Masked.
---@return string
function privacy.gist(reason) return terminal.cut((reason:gsub("%d", "*"):gsub("%*[%p%s]*%*", "*")), WIDEST_GIST) end

---@param row djlua.DirtyRow
---@param personal djlua.PersonalFields
function privacy.mask(row, personal)
  row.reason = privacy.reason(row.reason, row.cells, row.text, personal)
  row.text, row.field = row.text and masking.stars(row.text), row.field and masking.text(row.field)
  row.source = row.source and masking.text(row.source)
  -- A table's row is known by its key, which may be anything.
  local is_plain = row.position and row.position:find "^%d+:?%d*$" and masking.text(row.position) == row.position
  row.position = is_plain and row.position or row.position and masking.stars(row.position)
  for _, cell in ipairs(row.cells) do
    cell.is_masked = is_hidden(cell, personal) or nil
    cell.name, cell.value = masking.text(cell.name), cell.is_masked and masking.stars(cell.value) or cell.value
  end
end

---@param list string? As the index has it.
---@return djlua.PersonalFields
function privacy.personal_fields(list)
  if not list then return nil end
  local personal = {}
  for _, name in ipairs(require("djlua.std.json").decode(list)) do
    personal[name] = true
  end
  return personal
end

return privacy
