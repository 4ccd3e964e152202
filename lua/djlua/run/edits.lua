-- The job of an endless stream, as its script and the modules that it requires are edited.
local C = require "djlua.c"
local fault = require "djlua.fault"
local job = require "djlua.job"
local modules = require "djlua.modules"
local places = require "djlua.run.places"
local tables = require "djlua.tables"

---@class djlua.Edits
---@field private settings djlua.Settings
---@field private stamps table<string, any> By path: as each file was when the job was last loaded.
local Edits = {}
Edits.__index = Edits

local NEVER_SEEN = 0

---@param settings djlua.Settings
---@param first djlua.Job
---@return djlua.Edits
function Edits.new(settings, first)
  first.source.modules = modules.texts
  return setmetatable({ settings = settings, stamps = {} }, Edits)
end

-- It may have been edited since it was read, as while the job waited for its source.
---@private
---@param file { path: string, text: string }
function Edits:note(file)
  if self.stamps[file.path] then return end
  local stamp = C.file_stamp(file.path)
  self.stamps[file.path] = modules.read(file.path) == file.text and stamp or NEVER_SEEN
end

---Has `live` watch every file of a job that has been planned, and of the edits that were refused.
---@param current djlua.Job
---@param live djlua.Live
function Edits:watch(current, live)
  if not current.source.is_fileless then self:note(current.source) end
  for _, module in pairs(modules.texts) do
    self:note(module)
  end
  for path, stamp in pairs(self.stamps) do
    live:watch_file(path, stamp)
  end
end

---@param endpoint djlua.Endpoint?
---@return string
local function spelled(endpoint)
  local options = endpoint and endpoint.options or {}
  local parts = { endpoint and endpoint.label }
  for _, name in ipairs(tables.names(options)) do
    local value = options[name]
    parts[#parts + 1] = name .. "=" .. (type(value) == "table" and table.concat(value, "\0") or tostring(value))
  end
  return table.concat(parts, "\0")
end

---@private
---@param current djlua.Job
---@return djlua.Job
function Edits:load(current)
  local call = tables.merge(self.settings, { params = current.source.params.given })
  call.step = current.step
  local edited = current.source.is_fileless and job.load(tables.merge(current.source))
    or job.load_file(current.source.path, call)
  edited.source.modules = modules.texts
  if edited.name ~= current.name then fault.misuse(nil, "a new name for the job needs a restart") end
  for _, key in ipairs { "from", "to", "dirty", "results" } do
    if spelled(places.find(edited, self.settings, key)) ~= spelled(places.find(current, self.settings, key)) then
      fault.misuse(nil, 'a change to "%s" needs a restart', key)
    end
  end
  return edited
end

---The job as its files now have it: the same one if they have not changed.
---@param current djlua.Job
---@return djlua.Job? job
---@return djlua.Fault? problem
function Edits:latest(current)
  local has_changed, before = false, {}
  for path, stamp in pairs(self.stamps) do
    self.stamps[path] = C.file_stamp(path)
    has_changed = has_changed or self.stamps[path] ~= stamp
  end
  if not has_changed then return current end
  for name in pairs(tables.merge(current.source.modules, modules.texts)) do
    before[name], package.loaded[name] = package.loaded[name], nil
  end
  modules.texts = {}
  local ok, result = xpcall(self.load, fault.of, self, current)
  if ok then return result end
  for name, module in pairs(before) do
    package.loaded[name] = module
  end
  return nil, result --[[@as djlua.Fault]]
end

return Edits
