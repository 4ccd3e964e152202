-- A table of things that jobs use by name: data sources, dictionaries or channels.
local json = require "djlua.json"
local paging = require "djlua.console.paging"
local refuse = require "djlua.console.refuse"
local spelling = require "djlua.spelling"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

---@class djlua.Register
---@field table string It has the columns id, name, revision and updated_at.
---@field what "datasource"|"dictionary"|"channel"
---@field noun string
local Register = {}
Register.__index = Register

---@param name string Of the table.
---@param what "datasource"|"dictionary"|"channel"
---@param noun string
---@return djlua.Register
function Register.new(name, what, noun) return setmetatable({ table = name, what = what, noun = noun }, Register) end

---@param db djlua.Sqlite
---@param name string
---@return any
function Register:find(db, name) return db:first(("SELECT * FROM %s WHERE name = ?"):format(self.table), name) end

---For a route.
---@param db djlua.Sqlite
---@param name string
---@return any
function Register:need(db, name) return self:find(db, name) or refuse.missing(self.noun) end

---For a job's document.
---@param db djlua.Sqlite
---@param name any
---@return any
function Register:named(db, name)
  if type(name) ~= "string" then refuse.invalid(self.what, ("%s must be a name"):format(self.what)) end
  local row, names = self:find(db, name), {}
  if row then return row end
  for i, other in ipairs(db:all("SELECT name FROM " .. self.table)) do
    names[i] = other.name
  end
  return refuse.invalid(self.what, ('there is no %s "%s"%s'):format(self.noun, name, spelling.hint(name, names)))
end

---@param db djlua.Sqlite
---@param query { limit: integer, offset: integer }
---@param show fun(row: any): table
---@return { items: table[], total: integer }
function Register:page(db, query, show)
  return paging(db, { sql = "SELECT * FROM " .. self.table, order = "name", show = show }, query)
end

---@param db djlua.Sqlite
---@param columns table<string, djlua.SqlValue>
---@return any row
function Register:add(db, columns)
  if db:first(("SELECT 1 FROM %s WHERE name = ? COLLATE NOCASE"):format(self.table), columns.name) then
    refuse(409, "name_taken", ("A %s has that name."):format(self.noun), { field = "name" })
  end
  db:insert(self.table, tables.merge(columns, { revision = 1, updated_at = store.now() }))
  return self:find(db, columns.name --[[@as string]])
end

---What a test is of: a stored one if the draft names it, or else the draft alone.
---@param db djlua.Sqlite
---@param draft table
---@param key "kind"|"type" Which says what sort it is.
---@return string sort
---@return any row
function Register:tested(db, draft, key)
  local row = draft.name and self:need(db, draft.name)
  if row and draft[key] and draft[key] ~= row[key] then
    refuse.invalid(key, ("the %s of a %s never changes"):format(key, self.noun))
  end
  return (row or draft)[key] or refuse.invalid(key, key .. " is needed"), row
end

---Refuses a change that was made without seeing the last one.
---@param row any
---@param revision integer
function Register:check_revision(row, revision)
  if row.revision == revision then return end
  refuse(409, "changed_meanwhile", ("Someone has changed this %s since it was read."):format(self.noun))
end

---Makes the next revision.
---@param db djlua.Sqlite
---@param row any
---@param columns table<string, any> With json.null for NULL.
---@return any row
function Register:change(db, row, columns)
  columns = tables.merge(columns, { revision = row.revision + 1, updated_at = store.now() })
  local names, values = tables.names(columns), {}
  for i, name in ipairs(names) do
    if columns[name] ~= json.null then values[i] = columns[name] end
  end
  local sql = ("UPDATE %s SET %s = ? WHERE id = %d"):format(self.table, table.concat(names, " = ?, "), row.id)
  db:all(sql, unpack(values, 1, #names))
  return self:find(db, row.name)
end

---@param db djlua.Sqlite
---@param name string
---@return { id: integer, name: string }[]
function Register:users(db, name) return require("djlua.console.jobs").users_of(db, self.what, name) end

---@param noun string
---@param users { name: string }[] Jobs.
function Register.refuse_if_used(noun, users)
  local names = {}
  for i, user in ipairs(users) do
    names[i] = user.name
  end
  if #names == 0 then return end
  refuse(409, "in_use", ("This %s is used by: %s."):format(noun, table.concat(names, ", ")), { jobs = names })
end

---@param db djlua.Sqlite
---@param row any
function Register:remove(db, row)
  Register.refuse_if_used(self.noun, self:users(db, row.name))
  db:all(("DELETE FROM %s WHERE id = ?"):format(self.table), row.id)
end

return Register
