-- Ends a request with an error. A refusal is a Fault, so it passes through transactions and scopes as it is.
local fault = require "djlua.fault"

---@class djlua.Refusal
---@field status integer HTTP's.
---@field code string
---@field details table<string, any>? More keys of the error.

---@class djlua.Fault
---@field refusal djlua.Refusal?

---@overload fun(status: integer, code: string, message: string, details: table?): any
local refuse = setmetatable({}, {
  __call = function(_, status, code, message, details)
    local problem = fault.new(status < 500 and fault.MISUSED or fault.FAILED, nil, message)
    problem.refusal = { status = status, code = code, details = details }
    error(problem)
  end,
})

---@param what string Such as "job".
---@return any # None of these returns, but each can stand after `or`.
function refuse.missing(what) return refuse(404, "not_found", "There is no such " .. what .. ".", { what = what }) end

---@param field string?
---@param message string
---@return any
function refuse.invalid(field, message) return refuse(422, "invalid", message, { field = field }) end

---@param message string
---@return any
function refuse.forbidden(message) return refuse(403, "forbidden", message) end

return refuse
