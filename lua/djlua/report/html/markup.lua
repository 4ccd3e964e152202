-- Builds HTML in which a string is always text: only this module makes a node that is written as it is.
local tables = require "djlua.tables"
local wording = require "djlua.report.wording"

local markup = {}

---@class djlua.Markup
---@field html string
local Markup = {}

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---@param text string
---@return string
local function escape(text)
  if not text:find "[^%w ,.%%()/:_-]" then return text end
  return (wording.safe(text):gsub("[&<>\"']", ENTITIES))
end

---@param content any Text, a node, false, or a list of those.
---@param parts string[]
local function write(content, parts)
  if getmetatable(content) == Markup then
    parts[#parts + 1] = content.html
  elseif type(content) == "table" then
    for i = 1, table.maxn(content) do
      write(content[i], parts)
    end
  elseif content then
    parts[#parts + 1] = escape(content)
  end
end

---For constants of our own, never for data.
---@param html string
---@return djlua.Markup
function markup.verbatim(html) return setmetatable({ html = html }, Markup) end

---@type table<string, { opening: string, closing: string }> By selector.
local tags = {}

---@param selector string
---@return { opening: string, closing: string }
local function tag_of(selector)
  local name, classes = selector:match "^([^.]+)%.?(.*)"
  return {
    opening = "<" .. name .. (classes ~= "" and (' class="%s"'):format((classes:gsub("%.", " "))) or ""),
    closing = name ~= "meta" and "</" .. name .. ">" or "",
  }
end

---@param selector string A tag and its classes, as in "td.figure.wide".
---@param content any As for `write`. A table's named keys are the attributes.
---@return djlua.Markup
function markup.element(selector, content)
  tags[selector] = tags[selector] or tag_of(selector)
  local parts = { tags[selector].opening }
  for _, name in ipairs(tables.is_plain(content) and tables.names(content) or {}) do
    parts[#parts + 1] = (' %s="%s"'):format(name, escape(tostring(content[name])))
  end
  parts[#parts + 1] = ">"
  write(content, parts)
  parts[#parts + 1] = tags[selector].closing
  return markup.verbatim(table.concat(parts))
end

---@param items any[]
---@param make fun(item: any, index: integer): any
---@return any[]
function markup.each(items, make)
  local nodes = {}
  for i, item in ipairs(items) do
    nodes[i] = make(item, i)
  end
  return nodes
end

return markup
