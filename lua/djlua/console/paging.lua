-- One page of a list, and how long the whole list is.

---@param db djlua.Sqlite
---@param list { sql: string, order: string, show: (fun(row: any): table)? } `sql` selects every row, in no order.
---@param query { limit: integer, offset: integer }
---@param ... djlua.SqlValue For the parameters of `sql`.
---@return { items: table[], total: integer }
return function(db, list, query, ...)
  local count, values = select("#", ...), { ... }
  values[count + 1], values[count + 2] = query.limit, query.offset
  local items = db:all(("%s ORDER BY %s LIMIT ? OFFSET ?"):format(list.sql, list.order), unpack(values, 1, count + 2))
  for i, row in ipairs(list.show and items or {}) do
    items[i] = list.show(row)
  end
  return { items = items, total = db:first(("SELECT count(*) AS total FROM (%s)"):format(list.sql), ...).total }
end
