-- A job's document as a tree of plain tables, with exact numbers, in which a part is named by its JSON pointer.
local Document = require "djlua.job.document"
local json = require "djlua.json"
local tables = require "djlua.tables"

local document = {}

local LIST = getmetatable(json.array {})

---@param value any
---@return boolean
function document.is_list(value) return type(value) == "table" and getmetatable(value) == LIST end

---@param value any
---@return boolean
function document.is_object(value) return tables.is_plain(value) end

---@param value any
---@return any[] # Empty unless it is a list.
function document.items(value) return document.is_list(value) and value or {} end

---Raises a misuse unless it is JSON.
---@param text string
---@return any tree Its lists are marked, so that it encodes as it was.
function document.parse(text)
  local parsed = Document.parse(text, "document")
  local function mark(value)
    if type(value) ~= "table" then return value end
    for _, item in pairs(value) do
      mark(item)
    end
    return parsed:is_list(value) and json.array(value) or value
  end
  return mark(parsed.root)
end

---@param path string
---@param key string|integer A list's index is from 1, as in Lua.
---@return string
function document.below(path, key)
  if type(key) == "number" then return path .. "/" .. key - 1 end
  return path .. "/" .. key:gsub("~", "~0"):gsub("/", "~1")
end

---Calls `visit` for each list and object, the outer first and in the order of their keys.
---@param value any
---@param visit fun(part: table, path: string, key: string|integer|nil): boolean? True leaves out what is in it.
---@param path string?
---@param key string|integer|nil
function document.walk(value, visit, path, key)
  path = path or ""
  if type(value) ~= "table" or visit(value, path, key) then return end
  for i, item in ipairs(value) do
    document.walk(item, visit, document.below(path, i), i)
  end
  for _, name in ipairs(tables.names(value)) do
    document.walk(value[name], visit, document.below(path, name), name)
  end
end

---How a fault's `where` names a part. It has no colon, which would end it.
---@param path string
---@return string
function document.as_where(path) return "#" .. path:gsub(":", "~2") end

---@param message string A fault or a warning, as it prints.
---@return string? path Of the part that it is about.
---@return string message Without that.
function document.locate(message)
  local path, rest = message:match "^#([^:]*):%s*(.*)"
  if not path then
    rest = message:match "^console:[^:]*:%s*(.*)"
    path = rest and rest:find "^%d+:" and "/script" or nil
  end
  return path and (path:gsub("~2", ":")), ((rest or message):gsub("^(%d+):", "line %1:"))
end

local WIDEST_LINE = 100

---For people to read: what does not fit on a line is spread over several.
---@param value any
---@param indent string?
---@return string
function document.pretty(value, indent)
  indent = indent or ""
  local compact, lines, inner = json.encode(value), {}, indent .. "  "
  if type(value) ~= "table" or #indent + #compact <= WIDEST_LINE then return compact end
  for i, item in ipairs(value) do
    lines[i] = inner .. document.pretty(item, inner)
  end
  for i, name in ipairs(tables.names(value)) do
    lines[i] = inner .. json.encode(name) .. ": " .. document.pretty(value[name], inner)
  end
  return compact:sub(1, 1) .. "\n" .. table.concat(lines, ",\n") .. "\n" .. indent .. compact:sub(-1)
end

return document
