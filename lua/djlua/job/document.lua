-- A JSON file that a person wrote, as plain tables. Its numbers are exact and it knows the line of each key. No fault
-- quotes the text, which may hold a password.
local fault = require "djlua.fault"

---@class djlua.Document
---@field root any A key whose value is null is left out.
---@field path string
---@field makers table<string, djlua.RuleMaker>? By "rule NAME" or "check NAME": further ones that it may name.
---@field private text string
---@field private at integer
---@field private line integer
---@field private lines table<table, table<string|integer, integer>> Of each key or item, and at 0 of the bracket.
---@field private lists table<table, true>
local Document = {}
Document.__index = Document

local DEEPEST, EXACT_DIGITS = 100, 14
local ESCAPES = { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

---@private
---@param what string A format.
---@return any
function Document:refuse(what, ...) return fault.misuse(self.path .. ":" .. self.line, "not JSON: " .. what, ...) end

---@private
---@return string # The next sign that is no blank.
function Document:peek()
  local blanks = self.text:match("^[ \t\r\n]*", self.at)
  self.at, self.line = self.at + #blanks, self.line + select(2, blanks:gsub("\n", ""))
  return self.text:sub(self.at, self.at)
end

---@private
---@param wanted string
---@return any
function Document:expected(wanted)
  local sign = self:peek()
  local remark = sign == "" and ", but the text ends"
    or (sign == "/" or sign == "#") and ": JSON has no comments"
    or (sign == "}" or sign == "]") and self.text:sub(1, self.at - 1):find ",%s*$" and ": remove the last comma"
    or (sign == "'" or sign:byte() > 127) and ": its quotes, commas and colons are the plain ones, and \" not '"
  return self:refuse("expected %s%s", wanted, remark or "")
end

---@param code integer
---@return string
local function utf8_of(code)
  local bytes, room = "", 0x80
  while code >= room do
    bytes, code, room = string.char(0x80 + code % 64) .. bytes, math.floor(code / 64), math.min(room, 0x40) / 2
  end
  return string.char(bytes == "" and code or 256 - 2 * room + code) .. bytes
end

---@private
---@return string
function Document:read_escape()
  local text, at = self.text, self.at
  local code = tonumber(text:match("^\\u(%x%x%x%x)", at) or "", 16)
  if not code then
    self.at = at + 2
    return ESCAPES[text:sub(at + 1, at + 1)] or self:refuse "a backslash in a string is written twice, as in \\\\d"
  end
  local low = code >= 0xD800 and code < 0xDC00 and text:match("^\\u([dD][c-fC-F]%x%x)", at + 6)
  self.at = at + (low and 12 or 6)
  if low then return utf8_of(0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00) end
  if code >= 0xD800 and code < 0xE000 then self:refuse "a string has half of a surrogate pair" end
  return utf8_of(code)
end

---@private
---@return string
function Document:read_string()
  local parts = {}
  self.at = self.at + 1
  while true do
    local plain, sign = self.text:match('^([^"\\\r\n]*)(.?)', self.at)
    parts[#parts + 1], self.at = plain, self.at + #plain
    if sign == '"' then break end
    if sign ~= "\\" then self:refuse "a string is not closed on its line" end
    parts[#parts + 1] = self:read_escape()
  end
  self.at = self.at + 1
  return table.concat(parts)
end

---A Lua number if that prints the same, and else a decimal.
---@param spelling string
---@return any # nil unless it is a number of at most 38 digits
function Document.number(spelling)
  local digits, rest = spelling:match "^%-?(%d+)(.*)"
  if not digits or rest:gsub("^%.%d+", ""):gsub("^[eE][-+]?%d+", "") ~= "" then return nil end
  if #spelling <= EXACT_DIGITS and tostring(tonumber(spelling)) == spelling then return tonumber(spelling) end
  local exact = require("djlua.std.decimal").parse(spelling)
  if exact and rest:find "[eE]" and #tostring(exact) <= EXACT_DIGITS then return tonumber(spelling) end
  return exact
end

---@private
---@param closer "]"|"}"
---@param depth integer
---@return table
function Document:read_members(closer, depth)
  local members, lines = {}, { [0] = self.line }
  self.lines[members], self.lists[members], self.at = lines, closer == "]" or nil, self.at + 1
  if depth > DEEPEST then self:refuse("it nests more than %d deep", DEEPEST) end
  local has_more = self:peek() ~= closer
  while has_more do
    local sign = self:peek()
    local key = closer == "]" and #members + 1 or sign == '"' and self:read_string() or self:expected "a key in quotes"
    if lines[key] then fault.misuse(self.path .. ":" .. self.line, '"%s" is given twice', key) end
    lines[key] = self.line
    if closer == "}" then self.at = self:peek() == ":" and self.at + 1 or self:expected "a colon" end
    members[key] = self:read_value(depth + 1)
    if closer == "]" and members[key] == nil then fault.misuse(self:where(members, key), "a list cannot hold null") end
    has_more = self:peek() == ","
    if has_more then self.at = self.at + 1 end
  end
  self.at = self:peek() == closer and self.at + 1 or self:expected("a comma or " .. closer)
  return members
end

---@private
---@param depth integer
---@return any
function Document:read_value(depth)
  local sign = self:peek()
  if sign == '"' then return self:read_string() end
  if sign == "{" or sign == "[" then return self:read_members(sign == "{" and "}" or "]", depth) end
  local word = self.text:match("^[%w.+-]*", self.at)
  local value = WORDS[word]
  if word:find "^%-?%d" then
    value = not word:find "^%-?0%d" and Document.number(word)
      or self:refuse "a number has at most 38 digits and no leading zero: put anything else in quotes"
  end
  if value == nil and word ~= "null" then self:expected "a value" end
  self.at = self.at + #word
  return value
end

---@param text string
---@param path string
---@return djlua.Document
function Document.parse(text, path)
  local start = text:find "^\239\187\191" and 4 or 1
  local self = setmetatable({ text = text, path = path, at = start, line = 1, lines = {}, lists = {} }, Document)
  if text:find "^\255\254" or text:find "^\254\255" then self:refuse "it is in UTF-16: save it as UTF-8" end
  self.root = self:read_value(1)
  if self:peek() ~= "" then self:expected "the end" end
  return self
end

---The file and the line of a key or an item, or else of the object or list itself.
---@param owner table
---@param key? string|integer
---@return string
function Document:where(owner, key) return self.path .. ":" .. (self.lines[owner][key] or self.lines[owner][0]) end

---@param value any
---@return boolean
function Document:is_list(value) return self.lists[value] == true end

---@param value any
---@return boolean
function Document:is_object(value) return type(value) == "table" and not self.lists[value] end

return Document
