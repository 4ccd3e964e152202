-- How two documents differ, part by part. The layout is no part of it.
local document = require "djlua.console.jobs.document"
local json = require "djlua.json"
local tables = require "djlua.tables"

local diff = {}

---@class djlua.DocumentChange
---@field kind "added"|"removed"|"changed"|"moved"
---@field path string In the new document; of what was removed, in the old one.
---@field old_path string?
---@field node string The name of the rule, the check or the step that it is in; else its key in the job.
---@field before string? As JSON.
---@field after string?

local LISTS_OF_NODES = { rules = true, checks = true, steps = true }

---@param item any
---@return string
local function label_of(item)
  return document.is_object(item) and tostring(item.ruleName or item.checkName or item.name) or ""
end

-- Ever looser ways to tell that two items are the same one.
local LIKENESSES = {
  json.encode,
  function(item)
    return json.encode { item.name or "", item.ruleName or item.checkName or item.field or item.fields or "" }
  end,
  function(item) return json.encode { item.name or "" } end,
}

---@param old any[]
---@param new any[]
---@return table<integer, integer> # For an index in the new list, that in the old.
local function pair_up(old, new)
  local partner, is_taken = {}, {}
  for rank, likeness in ipairs(LIKENESSES) do
    local function key_of(item) return (rank == 1 or document.is_object(item)) and likeness(item) end
    local waiting = {}
    for i = #old, 1, -1 do
      local key = not is_taken[i] and key_of(old[i])
      if key then
        waiting[key] = waiting[key] or {}
        table.insert(waiting[key], i)
      end
    end
    for j, item in ipairs(new) do
      local i = not partner[j] and table.remove(waiting[key_of(item)] or {})
      if i then
        partner[j], is_taken[i] = i, true
      end
    end
  end
  return partner
end

---The most items that keep their order: a longest increasing subsequence. The others have moved.
---@param partner table<integer, integer>
---@param count integer
---@return table<integer, true>
local function in_place(partner, count)
  local ends, previous, stays = {}, {}, {}
  for j = 1, count do
    if partner[j] then
      local length = #ends
      while length > 0 and partner[ends[length]] > partner[j] do
        length = length - 1
      end
      ends[length + 1], previous[j] = j, ends[length]
    end
  end
  local j = ends[#ends]
  while j do
    stays[j], j = true, previous[j]
  end
  return stays
end

---@param old table
---@param new table
---@return djlua.DocumentChange[]
function diff.of(old, new)
  local changes = {}
  local function note(kind, node, before, old_path, after, path)
    table.insert(changes, {
      kind = kind,
      node = node,
      path = path or old_path,
      old_path = old_path,
      before = type(before) ~= "nil" and json.encode(before) or nil,
      after = type(after) ~= "nil" and json.encode(after) or nil,
    })
  end

  local compare
  local function compare_nodes(before, old_path, after, path)
    local partner, is_kept = pair_up(before, after), {}
    local stays = in_place(partner, #after)
    for j, item in ipairs(after) do
      local i, at = partner[j], document.below(path, j)
      if i then
        is_kept[i] = true
        if not stays[j] then note("moved", label_of(item), nil, document.below(old_path, i), nil, at) end
        compare(label_of(item), before[i], document.below(old_path, i), item, at)
      else
        note("added", label_of(item), nil, nil, item, at)
      end
    end
    for i, item in ipairs(before) do
      if not is_kept[i] then note("removed", label_of(item), item, document.below(old_path, i)) end
    end
  end

  local function is_list_or_absent(value) return type(value) == "nil" or document.is_list(value) end

  function compare(node, before, old_path, after, path, key)
    if LISTS_OF_NODES[key] and is_list_or_absent(before) and is_list_or_absent(after) then
      compare_nodes(before or {}, old_path, after or {}, path)
    elseif document.is_object(before) and document.is_object(after) then
      for _, name in ipairs(tables.names(tables.merge(before, after))) do
        local old_at, at = document.below(old_path, name), document.below(path, name)
        if at ~= "/layout" then compare(node or name, before[name], old_at, after[name], at, name) end
      end
    elseif type(before) == "nil" then
      note("added", node, nil, nil, after, path)
    elseif type(after) == "nil" then
      note("removed", node, before, old_path)
    elseif json.encode(before) ~= json.encode(after) then
      note("changed", node, before, old_path, after, path)
    end
  end

  compare(nil, old, "", new, "")
  return changes
end

return diff
