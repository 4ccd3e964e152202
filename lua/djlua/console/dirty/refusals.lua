-- Why a run's rows were not replayed, for someone who has no command line. The app translates by the code.
local tables = require "djlua.tables"

local refusals = {}

local MESSAGES = {
  unfinished = "The run did not finish. Run the job again.",
  blocked = "The run was blocked, and wrote no clean rows. Run the job again.",
  replaced = "A later run has replaced what this one wrote.",
  other_target = "The run wrote to another target than the job has now.",
  rolling = "The stream writes a series of files, to which no rows can be added.",
  unknown = "Nothing says whether the run's clean rows reached the target.",
  unknown_parameters = "The run's parameters are no longer known.",
  admins_parameter = "An admin's part of the job now reads a parameter that an editor gave the run. Run the job again.",
  step_gone = "The job no longer has that step.",
  elsewhere = "The job now keeps its dirty rows in another place.",
  cancelled = "The replay was cancelled before it reached this run.",
  checks = "The rows fail a blocking check, so none was added.",
  routes = "A job whose routes have targets of their own cannot be replayed.",
  join_adds = "A join adds rows, and a replay cannot tell which of them the target has. Run the job again.",
  columns = "The target's columns are not those that the job now gives. Run the job again.",
  keys = "The target cannot show which keys it has, so a replay could double rows. Run the job again.",
  whole_target = "Rows cannot be added to this kind of target. Run the job again.",
  changed = "The rows or the target changed meanwhile. Try again.",
  failed = "The replay failed.",
}

-- What the replay says, and the code for it.
local FAILURES = {
  { "routes have targets of their own", "routes" },
  { "a join adds rows", "join_adds" },
  { "has no column", "columns" },
  { "columns, and the job now gives", "columns" },
  { "a replay could double rows", "keys" },
  { "cannot add rows to", "whole_target" },
  { "cannot be added to the partitions", "whole_target" },
  { "changed meanwhile", "changed" },
}

refusals.CODES = tables.names(MESSAGES)

---@param code string
---@param detail string? The replay's own words.
---@return { code: string, message: string, detail: string? }
function refusals.word(code, detail)
  for _, failure in ipairs(code == "failed" and detail and FAILURES or {}) do
    if detail and detail:find(failure[1], 1, true) then code = failure[2] end
  end
  detail = detail
    and detail:gsub(", or give %-%-to .*", ""):gsub(": give %-%-to .*", ""):gsub(", or replay to a file", "")
  return { code = code, message = MESSAGES[code], detail = detail }
end

return refusals
