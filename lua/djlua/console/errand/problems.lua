local fault = require "djlua.fault"

local problems = {}

local INTERNAL = "internal error: "

---For xpcall: what was thrown, as plain data.
---@param thrown any
---@return djlua.ErrandProblem
function problems.of(thrown)
  local problem = fault.of(thrown)
  local refusal, message = problem.refusal, problem.message
  if refusal then
    return { status = refusal.status, code = refusal.code, message = message, details = refusal.details }
  end
  if message:sub(1, #INTERNAL) == INTERNAL then return { status = 500, code = "internal", message = message } end
  return {
    status = 422,
    code = problem.status == fault.MISUSED and "job_wrong" or "job_failed",
    message = tostring(problem),
    where = problem.where,
    details = { where = problem.where },
  }
end

return problems
