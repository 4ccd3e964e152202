local dj = require "djlua"
local code = require "djlua.std.code"
local field = require "djlua.std.field"
local hash = require "djlua.std.hash"
local json = require "djlua.std.json"
local regex = require "djlua.std.regex"
local text = require "djlua.std.text"

local PSEUDONYM_DIGITS = 16
-- As cards start. It leaves out barcodes, and order numbers that start with a year.
local ISSUED = regex [[^(?:3\d{13,14}$|(?:2[2-7]|[3-69]\d)\d{14})]]
local DATED = regex [=[^[1-9]\d{5}(?:18|19|20)\d\d[01]\d[0-3]]=]

local PARTS = {
  D = "[0-9０-９]",
  S = [=[[\h\-－]]=], -- may group digits
  E = [[(?<![\w.%+\-]) [\w.%+\-]++ [@＠] (?:[a-zA-Z\d\-]++\.)+ [a-zA-Z]{2,}+]],
}

---@param pattern string In which D, S and E stand for PARTS.
---@return djlua.Regex
local function compile(pattern) return regex("(?x)" .. pattern:gsub("[DSE]", PARTS)) end

-- A number is never part of a longer one.
---@param pattern string
---@return djlua.Regex
local function number_pattern(pattern) return compile("(?<!D) (?:" .. pattern .. ") (?!D)") end

---@param found string
---@return string
local function bare(found) return code.read(found) or "" end

---@class djlua.pii.Finder
---@field kind string
---@field pattern djlua.Regex
---@field standard fun(found: string): string? Its one spelling, or nil if it only looks like one.
---@field mask fun(standard: string): string?

---@param found string
---@return string?
local function standard_card(found)
  local digits = bare(found)
  return ISSUED:test(digits) and code.luhn(digits:sub(1, -2)) == digits:sub(-1) and digits or nil
end

---@param digits string
---@return string?
local function mask_card(digits) return text.mask(digits, 0, 4) end

-- In the order that they run: an address may hold a mobile number, and an id may pass for a card. Nineteen digits
-- in groups that are no card may be sixteen and what follows them.
---@type djlua.pii.Finder[]
local FINDERS = {
  {
    kind = "email",
    pattern = compile "E",
    standard = function(found) return text.lower(text.narrow(found)) end,
    mask = function(address) return (address:match "^(.)[^@]" or "") .. "***" .. address:match "@.*" end,
  },
  {
    kind = "id",
    pattern = number_pattern "D{6} S? D{8} S? D{3} (?:D|[XxＸｘ])",
    standard = function(found)
      local id = bare(found)
      return DATED:test(id) and code.mod11_2(id:sub(1, 17)) == id:sub(18) and id or nil
    end,
    mask = function(id) return text.mask(id, 3, 4) end,
  },
  {
    kind = "card",
    pattern = number_pattern "D{14,19} | D{4} (?:S D{4}){3} S D{1,3} | D{4} S D{6} S D{4,5}",
    standard = standard_card,
    mask = mask_card,
  },
  {
    kind = "card",
    pattern = number_pattern "D{4} (?:S D{4}){3}",
    standard = standard_card,
    mask = mask_card,
  },
  {
    kind = "phone",
    pattern = number_pattern "(?: (?:[+＋]|00)? (?:86|８６) S? )? [1１][3-9３-９]D S? D{4} S? D{4}",
    standard = function(found) return bare((text.narrow(found) or ""):match "%d.*"):sub(-11) end,
    mask = function(digits) return text.mask(digits, 3, 4) end,
  },
}
-- Most text has nothing to find, and the finders see only the short stretches of the rest that may.
local SUSPECT, STRETCH = compile "[@＠] | D{4}", compile "(?: E | D | [+＋] | (?<=D) (?:S|[XxＸｘ]) )++"

---@class djlua.pii.RedactOptions
---@field fields string[]
---@field kinds string[]
---@field with string
---@field key string

-- A later finder sees only the text between what an earlier one found, and so never the digits of a pseudonym.
---@param options djlua.pii.RedactOptions
---@return fun(value: string): string
local function redactor(options)
  local key, finders = options.with == "pseudonym" and hash.key(options.key), {}
  for _, finder in ipairs(FINDERS) do
    for _, kind in ipairs(options.kinds) do
      if kind == finder.kind then table.insert(finders, finder) end
    end
  end

  ---@param finder djlua.pii.Finder
  ---@param standard string
  ---@return string?
  local function replacement(finder, standard)
    if options.with == "mask" then return finder.mask(standard) end
    return "[" .. finder.kind .. (key and ":" .. key:pseudonym(standard, PSEUDONYM_DIGITS) or "") .. "]"
  end

  ---@param value string
  ---@param index integer
  ---@return string
  local function redact(value, index)
    local finder = finders[index]
    if not finder then return value end
    local first, last = finder.pattern:find(value)
    if not first then return redact(value, index + 1) end
    local pieces, from = {}, 1
    while first do
      local standard, start = finder.standard(value:sub(first, last)), first + #text.sub(value:sub(first, last), 1, 1)
      if standard then
        table.insert(pieces, redact(value:sub(from, first - 1), index + 1) .. replacement(finder, standard))
        from, start = last + 1, last + 1
      end
      first, last = finder.pattern:find(value, start)
    end
    return table.concat(pieces) .. redact(value:sub(from), index + 1)
  end

  local function redact_stretch(stretch) return SUSPECT:test(stretch) and redact(stretch, 1) or nil end
  return function(value) return SUSPECT:test(value) and STRETCH:replace(value, redact_stretch) or value end
end

-- Keys are names, and stay.
---@param value any
---@param redact fun(value: string): string
---@return any # Nil if nothing was found.
local function redact_within(value, redact)
  if type(value) ~= "table" then
    local before = text.of(value) or ""
    local after = redact(before)
    return after ~= before and after or nil
  end
  local has_changed = false
  for key, item in pairs(value) do
    local new = redact_within(item, redact)
    if new then
      value[key], has_changed = new, true
    end
  end
  return has_changed and value or nil
end

return dj.define {
  name = "redact",
  summary = "Finds e-mail addresses, resident ids, card numbers and mobile numbers in free text, and hides them.",
  details = [[
Ids and mobile numbers are mainland China's. An id or a card is found only if its check digit is right, and one in ten
other numbers that start as a card's do will pass for one. Names and postal addresses are not found.
In a nested value it searches every string and number; one that it changes is written with its keys sorted.]],
  options = {
    { "fields", "fields", doc = "The fields to search." },
    {
      "kinds",
      "strings",
      default = { "email", "id", "card", "phone" },
      one_of = { "email", "id", "card", "phone" },
      doc = "What to find.",
    },
    { "with", "string", default = "label", one_of = { "label", "mask", "pseudonym" }, doc = "What takes its place." },
    {
      "key",
      "string",
      default = "env:DJLUA_PSEUDONYM_KEY",
      external = true,
      doc = "For pseudonyms: as in the rule `pseudonym`.",
    },
  },
  examples = {
    {
      args = { "note" },
      row = { note = "电话138-0000-1111，邮箱li@example.com" },
      becomes = { note = "电话[phone]，邮箱[email]" },
    },
    {
      args = { "note", { with = "mask" } },
      row = { note = "身份证11010519491231002X，卡号4111 1111 1111 1111" },
      becomes = { note = "身份证110***********002X，卡号************1111" },
    },
    {
      args = { "note", { with = "pseudonym", key = "insecure-example" } },
      row = { note = "call +86 138 0000 1111" },
      becomes = { note = "call [phone:2bf18a98fab62384]" },
    },
    { args = { "note" }, row = { note = "订单20241380000111122" }, becomes = { note = "订单20241380000111122" } },
  },
  ---@param options djlua.pii.RedactOptions
  build = function(options)
    local redact = redactor(options)
    return field.rule(options, {}, function(value)
      if json.is_nested(value) then
        local decoded, reason = json.decode(value)
        if not decoded then return nil, reason end
        value = decoded
      end
      return redact_within(value, redact)
    end)
  end,
}
