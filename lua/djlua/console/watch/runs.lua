-- The history's runs, with what the console knows of those that it started.
local history = require "djlua.history"
local json = require "djlua.json"
local past = require "djlua.console.watch.past"
local refuse = require "djlua.console.refuse"
local store = require "djlua.console.store"
local tables = require "djlua.tables"

local runs = {}

local MOST_ATTEMPTS = 200
-- A run that was resumed has a launch for each attempt.
local LAUNCH = [[
  SELECT id, kind, state, origin AS "trigger", started_by AS "by", cancelled_by, version
  FROM launches WHERE run = ? AND started_at IS NOT NULL ORDER BY abs(started_at - ?) LIMIT 1]]

---@param name string
---@return integer? # Unless only the command line runs it.
function runs.job_id(name) return (store.db():first("SELECT id FROM jobs WHERE name = ?", name) or {}).id end

---@param run djlua.PastRun
---@return table
local function shown(run)
  local seconds = run.status == "running" and math.max(history.now() - run.started, run.seconds) or run.seconds
  local launch = store.db():first(LAUNCH, run.run, run.started)
  return tables.merge(run, { seconds = seconds, job_id = runs.job_id(run.job), launch = launch })
end

---@param query djlua.ReportRequest|djlua.HistoryFilter Its `since` and `until` are days.
---@return { items: table[], total: integer } # The newest first.
function runs.list(query)
  local filter = { job = query.job, status = query.status, limit = query.limit, offset = query.offset }
  filter.since, filter.before = past.stretch_of(query --[[@as djlua.ReportRequest]])
  local page = past.read(function(reader) return { items = reader:runs(filter), total = reader:count(filter) } end)
  if not page then return { items = {}, total = 0 } end
  for i, run in ipairs(page.items) do
    page.items[i] = shown(run)
  end
  return page
end

---Gives each job its `last_run`, or json.null. A history that cannot be read leaves it out, and the jobs usable.
---@param jobs { name: string, last_run: any }[]
function runs.add_last(jobs)
  ---@type boolean, any
  local ok, found = pcall(past.read, function(reader)
    local last = {}
    for i, job in ipairs(jobs) do
      last[i] = reader:runs({ job = job.name, limit = 1 })[1]
    end
    return last
  end)
  if not ok and not (found and found.refusal) then error(found, 0) end
  if not ok then return end
  for i, job in ipairs(jobs) do
    job.last_run = found and found[i] and shown(found[i]) or json.null
  end
end

---@param reader djlua.HistoryReader
---@param id string
---@param attempt integer?
---@return table?
local function in_full(reader, id, attempt)
  local attempts, chosen = {}, nil
  for _, run in ipairs(reader:runs { run = id, limit = MOST_ATTEMPTS }) do
    if run.run == id then
      table.insert(attempts, 1, run)
      chosen = chosen or run.attempt == (attempt or run.attempt) and run or nil
    end
  end
  if not chosen then return nil end
  local steps = reader:steps(chosen)
  for i, step in ipairs(steps) do
    steps[i] = tables.merge(step.total, step)
  end
  return tables.merge(shown(chosen), { attempts = attempts, steps = steps })
end

---@param id string
---@param attempt integer? By default the latest.
---@return table
function runs.get(id, attempt)
  return past.read(function(reader) return in_full(reader, id, attempt) end) or refuse.missing "run"
end

---@param query { limit: integer, offset: integer }
---@return { items: table[], total: integer } # Every job that has run, by name.
function runs.jobs(query)
  local names, items = past.read(function(reader) return reader:jobs() end) or {}, {}
  for i = query.offset + 1, math.min(#names, query.offset + query.limit) do
    items[#items + 1] = { name = names[i], id = runs.job_id(names[i]) }
  end
  return { items = items, total = #names }
end

return runs
