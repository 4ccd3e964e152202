-- Alert channels, as jobs use them: `"alerts": ["ops"]`.
local Register = require "djlua.console.managing.register"
local form = require "djlua.console.managing.form"
local refuse = require "djlua.console.refuse"
local tables = require "djlua.tables"

local channels = { register = Register.new("channels", "channel", "channel") }

---@param text string
---@return table<string, string>
local function headers_of(text)
  local headers = {}
  for line in text:gmatch "[^\r\n]+" do
    local name, value = line:match "^%s*([^:%s]+)%s*:%s*(.-)%s*$"
    if not name and line:find "%S" then refuse.invalid("headers", "each header must be a line such as X-Team: data") end
    if name and headers[name] then refuse.invalid("headers", "a header is given twice") end
    if name then headers[name] = value end
  end
  return headers
end

---@param row { name: string, type: string }
---@param filled djlua.Filled
---@return table # An entry of a job's `alerts`.
function channels.spec(row, filled)
  local spec = { type = row.type, name = row.name }
  for name, value in pairs(form.joined(filled)) do
    local term = name:match "^jump%.(.*)"
    if term then
      spec.jump = tables.merge(spec.jump or {}, { [term] = value })
    else
      spec[name] = name == "headers" and headers_of(value) or value
    end
  end
  return spec
end

---Refuses a name that no channel has.
---@param db djlua.Sqlite
---@param name any
---@return any row
function channels.check(db, name) return channels.register:named(db, name) end

---@param db djlua.Sqlite
---@param names string[] Those that a job names.
---@return any[] rows Of those channels and the default ones, each once.
function channels.hearing(db, names)
  local rows, hearing, seen = {}, {}, {}
  for i, name in ipairs(names) do
    rows[i] = channels.check(db, name)
  end
  for _, row in ipairs(tables.joined(rows, db:all "SELECT * FROM channels WHERE is_default ORDER BY name")) do
    if not seen[row.id] then table.insert(hearing, row) end
    seen[row.id] = true
  end
  return hearing
end

---They hold secrets, so they may go only to a child, over its channel.
---@param db djlua.Sqlite
---@param names string[] Those that a job names.
---@return table[] # Its `alerts`.
function channels.resolve(db, names)
  local specs = {}
  for i, row in ipairs(channels.hearing(db, names)) do
    specs[i] = channels.spec(row, form.of_row(row))
  end
  return specs
end

return channels
