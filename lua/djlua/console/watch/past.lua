-- The history, as a request reads it.
local Calendar = require "djlua.report.calendar"
local Reader = require "djlua.history.reader"
local Scope = require "djlua.scope"
local digests = require "djlua.history.digests"
local fault = require "djlua.fault"
local refuse = require "djlua.console.refuse"
local time = require "djlua.std.time"

local past = {}

---Tells a history that is damaged, or of a later version, from a fault of the console's own.
---@generic T
---@param work fun(): T
---@return T
function past.guarded(work)
  local ok, result = xpcall(work, fault.of)
  if ok then return result end
  local problem = not result.refusal and tostring(result):match "history%.db.*"
  if problem then refuse(503, "history_unreadable", problem) end
  error(result, 0)
end

---All that `work` reads is of one moment. It is not called if nothing was ever recorded.
---@generic T
---@param work fun(reader: djlua.HistoryReader): T
---@return T?
function past.read(work)
  return past.guarded(function()
    return Scope.within(function(scope)
      local reader = Reader.open()
      return reader and scope:hold(reader, reader.close):read(function() return work(reader) end)
    end)
  end)
end

---Requests tell of any trouble.
---@param add fun(db: djlua.Sqlite): boolean?
---@return boolean?
local function digest(add)
  local ok, result = pcall(Scope.within, function(scope)
    local reader = Reader.open()
    return reader and add(scope:hold(reader, reader.close).db)
  end)
  return ok and result
end

---Makes the digests that the history lacks, so that no request waits for that.
function past.prepare() digest(digests.add_all) end

---@return boolean? has_more
function past.prepare_some() return digest(digests.add_some) end

---Refuses in the API's terms what the calendar would refuse in the command line's.
---@param query djlua.ReportRequest
function past.check_days(query)
  if query.zone and not pcall(time.from_epoch, 0, query.zone) then
    refuse.invalid("zone", "There is no such time zone. Give a name such as Asia/Shanghai.")
  end
  for _, name in ipairs { "since", "until" } do
    local day = query[name]
    if day and (day < Calendar.EARLIEST or day > Calendar.LATEST) then
      refuse.invalid(name, ("A day must be from %s to %s."):format(Calendar.EARLIEST, Calendar.LATEST))
    end
  end
  if query.since and query["until"] and query.since > query["until"] then
    refuse.invalid("since", "The first day is after the last.")
  end
end

---@param query djlua.ReportRequest
---@return number? since
---@return number? before
function past.stretch_of(query)
  past.check_days(query)
  local calendar = Calendar.new { zone = query.zone }
  return query.since and calendar:start_of(calendar:read_day(query.since, "since")),
    query["until"] and calendar:start_of(calendar:read_day(query["until"], "until") + 1)
end

return past
