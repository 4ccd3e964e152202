local T = require "djlua.console.types"
local describe_type = require "djlua.console.types.describe"
local json = require "djlua.json"
local read = require "djlua.console.types.read"
local write = require "djlua.console.types.write"

describe("the type of a request", function()
  local function refusal(shape, text)
    local ok, problem = pcall(read.json, T.object { x = shape }, text)
    assert.is_false(ok, text)
    assert.truthy(problem.refusal, tostring(problem))
    return problem.message, problem.refusal
  end

  local function taken(shape, text) return read.json(T.object { x = shape }, '{"x":' .. text .. "}").x end

  it("refuses what does not fit, by name", function()
    for _, case in ipairs {
      { T.string(), "1", "x must be text." },
      { T.string(), "null", "x must be text." },
      { T.string(), '"a\\u0000"', "x must not hold a NUL character." },
      { T.string { min = 1 }, '""', "x must not be empty." },
      { T.string { max = 2 }, '"订单号"', "x must have at most 2 characters." },
      { T.string { pattern = "^a$" }, '"a\\n"', "x must match ^a$." },
      { T.integer(), '"1"', "x must be a whole number." },
      { T.integer(), "1.00000000000000000001", "x must be a whole number." },
      { T.integer(), "9007199254740993", "x is too large." },
      { T.integer { min = 1 }, "0", "x must be at least 1." },
      { T.number { max = 0.5 }, "0.75", "x must be at most 0.5." },
      { T.boolean(), "0", "x must be true or false." },
      { T.enum { "a", "b" }, "1.5", "x must be one of a, b." },
      { T.date(), '"2023-02-29"', "x must be a day such as 2024-06-15." },
      { T.time(), '"2024-06-15T02:00:00"', "x must be a time with its zone, such as 2024-06-15T02:00:00Z." },
      { T.array(T.any()), "{}", "x must be a list." },
      { T.array(T.any(), { max = 1 }), "[1,2]", "x must have at most 1 items." },
      { T.map(T.any()), "[]", "x must be an object." },
      { T.map(T.any()), "null", "x must be an object." },
      { T.array(T.object { name = T.string() }), '[{"name":""},{}]', "x[1].name is required." },
      { T.object { name = T.string() }, '{"nmae":""}', 'x.nmae is not known (did you mean "name"?).' },
      { T.any(), '{"a":[{"b\\u0000":1}]}', "x.a[0] must not hold a NUL character." },
      { T.any(), ("["):rep(65) .. ("]"):rep(65), "x is nested more than 64 deep." },
    } do
      local message, how = refusal(case[1], '{"x":' .. case[2] .. "}")
      assert.same({ case[3], 422, case[3]:match "^%S+" }, { message, how.status, how.details.field })
    end
  end)

  it("refuses what is not sound JSON", function()
    for _, text in ipairs {
      '{"x":1} 2',
      '{"x":"\255"}',
      '{"x":"\\ud800"}',
      '{"x":1e400}',
      '{"x":1,"x":2}',
      ("["):rep(100000),
    } do
      assert.equal("bad_json", select(2, refusal(T.any(), text)).code, text:sub(1, 20))
    end
  end)

  it("keeps every digit, null and empty list", function()
    local text = '{"a":[12345678901234567890,19.90,0.1,-7],"b":[],"c":{},"d":null,"e":""}'
    assert.equal(text, write(T.any(), taken(T.any(), text)))
    assert.equal(9007199254740991, taken(T.integer(), "9007199254740991"))
    assert.equal(100, taken(T.integer(), "100.0"))
    assert.equal(1718388000.5, taken(T.time(), '"2024-06-15T02:00:00.5+08:00"'))
    assert.equal(json.null, taken(T.nullable(T.string()), "null"))
    assert.same({ b = false }, taken(T.object { a = T.optional(T.string()), b = T.boolean { default = false } }, "{}"))
  end)

  it("reads a query by its types", function()
    local shape = T.object(T.paging { id = T.array(T.integer()), all = T.boolean(), code = T.string() })
    local given = { { "id", "1" }, { "all", "false" }, { "id", "2" }, { "code", "007" } }
    assert.same({ id = { 1, 2 }, all = false, code = "007", limit = 50, offset = 0 }, read.texts(shape, given))
    table.insert(given, { "code", "8" })
    assert.equal("code is given twice.", select(2, pcall(read.texts, shape, given)).message)
  end)
end)

describe("the type of a reply", function()
  local Row = T.object { on = T.boolean(), at = T.time(), tags = T.array(T.string()), note = T.nullable(T.string()) }

  it("lets out only what it names", function()
    local text = write(Row, { on = 0, at = 1718388000.25, tags = {}, password_hash = "x" })
    assert.equal('{"at":"2024-06-14T18:00:00.250Z","note":null,"on":false,"tags":[]}', text)
    assert.is_nil(read.flaw_of_reply(Row, text))
  end)

  it("finds a reply that does not fit", function()
    assert.equal("at is required.", read.flaw_of_reply(Row, write(Row, { on = true, tags = {} })))
    assert.is_nil(read.flaw_of_reply(T.string(), write(T.string(), "a cell with \0 in it")))
  end)

  it("is described as JSON Schema", function()
    local names, Name = {}, T.named("Name", T.string { max = 9 })
    assert.same({
      type = "object",
      additionalProperties = false,
      required = { "a" },
      properties = {
        a = { anyOf = { { ["$ref"] = "#/components/schemas/Name" }, { type = "null" } } },
        b = { type = "array", items = { type = "string", enum = { "x" } } },
      },
    }, describe_type(T.object { a = T.nullable(Name), b = T.optional(T.array(T.enum { "x" })) }, names))
    assert.same({ Name = { type = "string", maxLength = 9 } }, names)
    assert.error_matches(function() describe_type(T.named("Name", T.integer()), names) end, "two types are named Name")
  end)
end)
