-- Asks a running console about its dirty rows.
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local dirty = {}

function dirty.query(filter)
  local parts = {}
  for name, value in pairs(filter or {}) do
    local escaped = tostring(value):gsub("%W", function(byte) return ("%%%02X"):format(byte:byte()) end)
    parts[#parts + 1] = name .. "=" .. escaped
  end
  return "?" .. table.concat(parts, "&")
end

-- Once the index says that it is current.
function dirty.counts(client, filter)
  return server.await("the index", function()
    local counts = client:ok("GET", "/api/dirty/counts" .. dirty.query(filter))
    assert(counts.index.state ~= "failed", counts.index.error)
    return counts.index.state == "current" and counts
  end)
end

-- Of every page.
function dirty.rows(client, filter, limit)
  local rows, after = {}, nil
  dirty.counts(client)
  repeat
    local page = client:ok("GET", ("/api/dirty%s&limit=%d%s"):format(dirty.query(filter), limit or 500, after or ""))
    for _, row in ipairs(page.items) do
      row.values = {}
      for _, cell in ipairs(row.cells) do row.values[cell.name] = cell.value end
      rows[#rows + 1] = row
    end
    after = page.next and "&after=" .. page.next
  until not after
  return rows
end

-- The values of one field in them.
function dirty.column(rows, name)
  local values = {}
  for i, row in ipairs(rows) do values[i] = row.values[name] end
  return values
end

-- A facet's counts, by label.
function dirty.tally(facet)
  local counts = {}
  for _, item in ipairs(facet.items) do counts[item.label] = item.count end
  return counts
end

-- The command line of the program, in the console's working folder and with its home.
function dirty.command(console, arguments)
  local folder, home = sandbox.quote(console.folder), sandbox.quote(console.home)
  return ("env -C %s DJLUA_HOME=%s %s %s"):format(folder, home, sandbox.quote(sandbox.PROGRAM), arguments)
end

return dirty
