-- A JSON job as the script that does the same, for the REPL and the console. All that the JSON says becomes a literal.
local Params = require "djlua.job.params"
local arguments = require "djlua.job.arguments"
local json_defaults = require "djlua.job.json.defaults"
local literal = require "djlua.show.literal"
local rule = require "djlua.job.rule"
local tables = require "djlua.tables"
local transform = require "djlua.job.json.transform"

local IMPORTED = { ["djlua.rules.core"] = "rules", ["djlua.checks"] = "checks" }
local AS_TYPE = { integer = "tonumber(%s)", boolean = '%s == "true"' }

---@param text string
---@return table # What literal.of writes as it is.
local function code(text)
  return setmetatable({}, { __tostring = function() return text end })
end

---@param value any
---@return any
local function with_exact_numbers(value)
  if type(value) == "cdata" then return code(('require("djlua.std.decimal").parse "%s"'):format(tostring(value))) end
  if not tables.is_plain(value) then return value end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = with_exact_numbers(item)
  end
  return copy
end

---The expression for a text, which asks for each of its parameters.
---@param text string
---@param is_parameter fun(name: string): boolean
---@param ask fun(name: string): string
---@return string
local function concatenation(text, is_parameter, ask)
  local parts, at = {}, 1
  for first, name, after in text:gmatch("()" .. Params.REFERENCE .. "()") do
    if is_parameter(name) then
      parts[#parts + 1] = first > at and literal.of(text:sub(at, first - 1)) or nil
      parts[#parts + 1], at = ask(name), after
    end
  end
  parts[#parts + 1] = (at <= #text or #parts == 0) and literal.of(text:sub(at)) or nil
  return table.concat(parts, " .. ")
end

---@param name string
---@param defaults table<string, string>
---@return string
local function parameter(name, defaults)
  local default = defaults[name]
    and concatenation(defaults[name], json_defaults.is_parameter, function(date) return parameter(date, {}) end)
  return ("dj.param(%s%s)"):format(literal.of(name), default and ", " .. default or "")
end

---@param item djlua.Transform
---@param defaults table<string, string>
---@param nested fun(inner: djlua.Transform): table
---@return table
local function options_of(item, defaults, nested)
  local function is_parameter(name) return transform.is_parameter(item, name) end
  local function ask(name) return parameter(name, defaults) end
  local function expression(text, kind)
    return code((AS_TYPE[kind] or "%s"):format(concatenation(text, is_parameter, ask)))
  end
  return with_exact_numbers(transform.with_texts(item, nested, expression))
end

---@param item djlua.Transform
---@param defaults table<string, string>
---@return string
local function call_of(item, defaults)
  if item.maker.as_lua then
    return item.maker.as_lua(options_of(item, defaults, code --[[@as any]]))
  end
  local options, given = options_of(item, defaults, function(inner) return code(call_of(inner, defaults)) end), {}
  for _, option in ipairs(arguments.positional(rule.options_of(item.maker) or {})) do
    if options[option[1]] == nil or option[2] == "endpoint" then break end
    given[#given + 1], options[option[1]] = literal.of(options[option[1]]), nil
  end
  given[#given + 1] = next(options) and literal.of(options) or nil
  local pack = IMPORTED[item.module] or ("require(%s)"):format(literal.of(item.module))
  local member = literal.is_name(item.member) and "." .. item.member or literal.key(item.member)
  return ("%s%s(%s)"):format(pack, member, table.concat(given, ", "))
end

---@param work djlua.JsonJob A job or a step.
---@param defaults table<string, string>
---@param indent string
---@param lines string[] Gains its keys.
local function add_keys(work, defaults, indent, lines)
  local function add(line) table.insert(lines, indent .. line) end
  local function add_list(key, items)
    add(key .. " = {")
    for _, item in ipairs(items) do
      add("  " .. call_of(item, defaults) .. ",")
    end
    add "},"
  end
  for _, key in ipairs(tables.names(work.spec)) do
    add(("%s = %s,"):format(key, literal.of(with_exact_numbers(work.spec[key]))))
  end
  if not work.steps then add_list("rules", work.transforms) end
  if work.checks[1] then add_list("checks", work.checks) end
  if not work.steps then return end
  add "steps = {"
  for _, step in ipairs(work.steps) do
    add "  dj.step {"
    add_keys(step, defaults, indent .. "    ", lines)
    add "  },"
  end
  add "},"
end

---@param job djlua.JsonJob
---@param indent string? Of the job's keys.
---@return string
return function(job, indent)
  local lines, has_checks = { 'local dj = require "djlua"', 'local rules = require "djlua.rules.core"' }, job.checks[1]
  for _, step in ipairs(job.steps or {}) do
    has_checks = has_checks or step.checks[1]
  end
  lines[#lines + 1] = has_checks and 'local checks = require "djlua.checks"' or nil
  for _, name in ipairs(tables.names(job.defaults)) do
    table.insert(lines, parameter(name, job.defaults))
  end
  table.insert(lines, "return dj.job {")
  add_keys(job, job.defaults, indent or "", lines)
  return table.concat(lines, "\n") .. "\n}\n"
end
