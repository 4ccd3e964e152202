-- Which data sets each job reads and writes: those that its published version names, or else those of its last run.
--
-- A data set is known by what the history calls it, with a * for each date and parameter. So a job of the console and
-- one of the command line meet at a table or a file that both use.
local Params = require "djlua.job.params"
local datasources = require "djlua.console.datasources"
local dates = require "djlua.report.dates"
local document = require "djlua.console.jobs.document"
local past = require "djlua.console.watch.past"
local sites = require "djlua.console.jobs.sites"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local data_sets = {}

---@class djlua.DataSet
---@field key string
---@field name string
---@field datasource string?
---@field is_dictionary boolean?

---@class djlua.JobUses
---@field name string
---@field id integer?
---@field read djlua.DataSet[]
---@field write djlua.DataSet[]
---@field is_whole boolean? Its document names all that it uses.

local NO_DATA_SET = { ["standard input"] = true, ["standard output"] = true, ["blackhole:"] = true }
local SUBJECTS = { "table", "path", "topic", "index", "hash" }
local PUBLISHED = [[
  SELECT id, name, archived, document FROM jobs
  LEFT JOIN job_versions ON job_id = id AND version = published_version ORDER BY name]]
-- A run that was resumed has its steps in several attempts.
local LAST_PLACES = [[
  SELECT s.source, s.target, j."with" FROM runs r JOIN steps s ON s.run_id = r.id
  LEFT JOIN joins j ON period_id = (SELECT max(id) FROM periods WHERE run_id = r.id AND step = s.position)
  WHERE r.run = (
    SELECT run FROM runs WHERE job = ? AND command <> 'replay'
      AND EXISTS (SELECT 1 FROM steps WHERE run_id = runs.id AND source IS NOT NULL AND status <> 'failed')
    ORDER BY started DESC, id DESC LIMIT 1)
  ORDER BY r.id, s.position, j.position]]

---@param label string
---@return string
local function key_of(label) return (dates.blank((label:gsub(Params.REFERENCE, "*"))):gsub("%*+", "*")) end

---@param reference table
---@param purpose "read"|"write"
---@return djlua.DataSet? # Unless its data source is gone, or no longer allows it.
local function of_reference(reference, purpose)
  if reference.dictionary then
    local name = tostring(reference.dictionary)
    return { key = "dictionary:" .. name, name = name, is_dictionary = true }
  end
  local is_known, endpoint = pcall(datasources.exported, store.db(), reference, purpose)
  if not is_known then return nil end
  local name = "SQL"
  for _, subject in ipairs(SUBJECTS) do
    name = reference[subject] and tostring(reference[subject]) or name
  end
  local key = key_of(endpoint.url .. (endpoint.table and "?table=" .. endpoint.table or ""))
  return { key = key, name = key_of(name), datasource = reference.datasource }
end

---@param row { id: integer, name: string, document: string? }
---@return djlua.JobUses
local function declared_by(row)
  local tree = document.parse(row.document or "{}")
  local uses = { id = row.id, name = row.name, read = {}, write = {}, is_whole = row.document and not tree.script }
  tree.layout = nil
  document.walk(tree, function(part, path, key)
    if path ~= "" and sites.reference_kind(part) then
      local list = uses[sites.purpose(key)]
      list[#list + 1] = of_reference(part, sites.purpose(key))
      return true
    end
    -- Only a run can say what an admin's own endpoint stands for.
    local is_work = path == "" or path:find "^/steps/%d+$"
    for _, role in ipairs(is_work and { "from", "to" } or { "with" }) do
      uses.is_whole = uses.is_whole and (part[role] == nil or sites.reference_kind(part[role]) ~= nil)
    end
  end)
  return uses
end

---@param uses djlua.JobUses Gains them.
---@param reader djlua.HistoryReader
local function add_last_run(uses, reader)
  local function add(list, label)
    if label and not NO_DATA_SET[label] then table.insert(list, { key = key_of(label), name = key_of(label) }) end
  end
  for _, step in ipairs(reader.db:all(LAST_PLACES, uses.name)) do
    add(uses.read, step.source)
    add(uses.read, step.with)
    for target in (step.target and step.target .. ", " or ""):gmatch "(.-), " do
      add(uses.write, target)
    end
  end
end

---@return djlua.JobUses[] # By name. Archived jobs are left out.
local function all_uses()
  local by_name, is_archived, all = {}, {}, {}
  for _, row in ipairs(store.db():all(PUBLISHED)) do
    is_archived[row.name] = row.archived == 1
    by_name[row.name] = not is_archived[row.name] and declared_by(row) or nil
  end
  past.read(function(reader)
    for _, name in ipairs(reader:jobs()) do
      by_name[name] = by_name[name] or not is_archived[name] and { name = name, read = {}, write = {} } or nil
      if by_name[name] and not by_name[name].is_whole then add_last_run(by_name[name], reader) end
    end
    return by_name
  end)
  for i, name in ipairs(tables.names(by_name)) do
    all[i] = by_name[name]
  end
  return all
end

---@return { data_sets: djlua.DataSet[], jobs: table[] } # Each job has the places of its data sets in that list.
function data_sets.map()
  local sets, places, jobs = {}, {}, {}
  local function places_of(list)
    local found = {}
    for _, set in ipairs(list) do
      local place = places[set.key] or #sets
      places[set.key], sets[place + 1] = place, tables.merge(set, set.datasource and {} or sets[place + 1] or {})
      if not tables.find(found, place) then found[#found + 1] = place end
    end
    return found
  end
  for _, uses in ipairs(all_uses()) do
    local job = { name = uses.name, id = uses.id, reads = places_of(uses.read), writes = places_of(uses.write) }
    if job.reads[1] or job.writes[1] then jobs[#jobs + 1] = job end
  end
  return { data_sets = sets, jobs = jobs }
end

return data_sets
