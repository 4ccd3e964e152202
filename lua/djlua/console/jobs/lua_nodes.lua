-- The rule and the check named "lua", which only the console's documents can have.
local check = require "djlua.job.check"
local literal = require "djlua.show.literal"
local rule = require "djlua.job.rule"
local script = require "djlua.job.script"
local tables = require "djlua.tables"

local lua_nodes = {}

local SERIAL = { "serial", "boolean", optional = true, doc = "Runs it in one Lua state, in input order." }
local ADDS = { "adds", "strings", optional = true, doc = "Fields to add or retype, such as `total decimal(18,2)`." }
local CODE = { "code", "any", doc = "The body of `function(row)`. It may call `dj.reject` and `dj.drop`." }

---@param code string
---@return string # A chunk whose lines are those of the code.
function lua_nodes.chunk(code) return 'local dj = require "djlua" return function(row) ' .. code .. "\nend" end

---A node's `code` is a number when it reaches the maker, so that no parameter is ever put into Lua.
---@param codes { text: string, where: string }[]
---@return table<string, djlua.RuleMaker> # As a Document's `makers`.
function lua_nodes.makers(codes)
  local function build(options)
    local code = codes[options.code]
    local call = script.compile(lua_nodes.chunk(code.text), code.where)()
    return rule.scripted("lua", false, "lua", { adds = options.adds, serial = options.serial }, call)
  end
  local function speller(called)
    return function(options)
      local others = tables.merge(options)
      others.name, others.code = nil, nil
      local name, text = literal.of(options.name or "lua"), codes[options.code].text
      return ("%s(%s, %s, function(row)\n%s\nend)"):format(called, name, literal.of(others), text)
    end
  end
  local makers = {
    ["rule lua"] = rule.define {
      name = "lua",
      summary = "Runs Lua for each row.",
      options = { CODE, ADDS, SERIAL },
      build = build,
    },
    ["check lua"] = check.define {
      name = "lua",
      summary = "Runs Lua for each clean row. A row that it rejects offends.",
      options = { CODE, SERIAL },
      build = build,
    },
  }
  makers["rule lua"].as_lua, makers["check lua"].as_lua = speller "dj.rule", speller "dj.check"
  return makers
end

return lua_nodes
