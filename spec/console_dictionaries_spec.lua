local Jobs = require "spec.support.console_jobs"
local managing = require "spec.support.console_managing"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local NULL = require("dkjson").null

describe("the console's dictionaries", function()
  local bench, box, count = Jobs.per_file(), sandbox.per_test(), 0
  local console, name, path = bench.console, nil, nil

  before_each(function()
    count = count + 1
    name = "pay" .. count
    path = "/api/dictionaries/" .. name
    console.editor:ok("POST", "/api/dictionaries", { name = name })
  end)

  local function shown() return console.editor:ok("GET", path) end

  local function change(...) return console.editor:patch(path .. "/entries", { changes = { ... } }) end

  local function add(code, value) return { code = code, value = value, was = NULL } end

  local function import(bytes, query)
    return console.editor:upload(
      ("%s/import?revision=%d&%s"):format(path, shown().revision, query or "mode=replace"),
      bytes
    )
  end

  local function entries(query)
    local page, map = console.editor:ok("GET", path .. "/entries?" .. (query or "")), {}
    for _, entry in ipairs(page.items) do
      map[entry.code] = entry.value
    end
    return map, page.total
  end

  local function looking_up(from)
    return { from = from, rules = { { name = "lookup", field = "pay", from = { dictionary = name } } } }
  end

  it("add, change and remove entries, all or none, with codes kept as text", function()
    assert.equal(3, change(add("007", "现金"), add("7", "微信"), add("7.0", "")).json.entries)
    assert.equal(
      200,
      change({ code = "7", was = "微信", value = "支付宝" }, { code = "7.0", was = "", value = NULL }).status
    )
    local repeated = change(add("8", "new"), add("007", "again"))
    assert.same({ "repeated_code", "007" }, { repeated.code, repeated.json.error.entry })
    assert.equal("repeated_code", change(add("9", "a"), add("9", "b")).code)
    assert.equal("invalid", change(add("", "a")).code)
    assert.same({ { ["007"] = "现金", ["7"] = "支付宝" }, 2 }, { entries() })
  end)

  it("lose no update, and let edits of different entries pass each other", function()
    change(add("1", "a"), add("2", "b"))
    local revision = shown().revision
    assert.equal(200, change({ code = "1", was = "a", value = "mine" }).status)
    assert.equal(200, change({ code = "2", was = "b", value = NULL }).status)
    local late = change { code = "1", was = "a", value = "theirs" }
    assert.same({ "entry_changed", "mine" }, { late.code, late.json.error.value })
    assert.equal("entry_changed", change({ code = "2", was = "b", value = "theirs" }).code)
    assert.equal(
      "changed_meanwhile",
      console.editor:upload(path .. "/import?mode=replace&revision=" .. revision, "a,b\n1,2\n").code
    )
    assert.equal("changed_meanwhile", console.editor:patch(path, { revision = revision, description = "x" }).code)
    assert.same({ ["1"] = "mine" }, (entries()))
  end)

  it("import CSV in any encoding, to merge or to replace", function()
    box:write("in.csv", "编码,名称\n01,现金支付\n02,微信支付\n合计,两种支付方式\n")
    assert.equal(0, box:djlua({ "copy", "in.csv?footer=false", "gbk.csv?encoding=gbk" }).status)
    assert.equal(3, import(box:read "gbk.csv").json.entries)
    import("02;支付宝\n03;\n", "mode=merge&header=false")
    assert.same(
      { ["01"] = "现金支付", ["02"] = "支付宝", ["03"] = "", ["合计"] = "两种支付方式" },
      (entries())
    )
    local wide = "note,name,code\nx,银联,04\n"
    assert.same({ "note", "name", "code" }, import(wide).json.error.columns)
    import(wide, "mode=replace&code_column=code&value_column=name")
    assert.same({ ["04"] = "银联" }, (entries()))
  end)

  it("refuse all of a file that has a fault, and say where", function()
    change(add("1", "kept"))
    local repeated = import("code,value\n01,a\n02,b\n01,a\n").json.error
    assert.same({ "repeated_in_file", "01", 2, 4 }, { repeated.code, repeated.entry, repeated.first, repeated.line })
    for text, code in pairs {
      ["code,value\n01,a\n,b\n"] = "bad_line",
      ["code,value\n01,a\n02,b,c\n"] = "bad_line",
      ["code,value\n01," .. ("长"):rep(4001)] = "bad_line",
      ["code\n01\n"] = "two_columns",
      ["code,value\n"] = "no_entries",
      ["PK\3\4 not a workbook"] = "unreadable_file",
    } do
      local reply = import(text)
      assert.equal(code, reply.code, reply.text)
      assert.falsy(reply.text:find(console.home, 1, true))
    end
    assert.same({ ["1"] = "kept" }, (entries()))
  end)

  local AWKWARD = {
    ["007"] = "=1+1",
    [" a "] = 'say "hi",\r\nthen go',
    value = "code",
    ["sep=;"] = " 空 ",
    ["${x}"] = "20240615123456789012",
  }

  local function add_awkward()
    local changes = {}
    for code, value in pairs(AWKWARD) do
      changes[#changes + 1] = add(code, value)
    end
    assert.equal(200, change(unpack(changes)).status)
  end

  it("download as CSV that no spreadsheet runs, and as xlsx that comes back the same", function()
    assert.equal("\239\187\191code,value\n", console.editor:get(path .. "/download?format=csv").text)
    add_awkward()
    assert.truthy(console.editor:get(path .. "/download?format=csv").text:find("\n007,'=1+1\n", 1, true))
    local workbook = console.editor:get(path .. "/download")
    assert.matches(name .. "%.xlsx", workbook.headers["content-disposition"])
    import "a,b\nx,y\n"
    local reply = import(workbook.text)
    assert.equal(200, reply.status, reply.text)
    assert.same(AWKWARD, (entries()))
  end)

  it("give a lookup each entry exactly", function()
    add_awkward()
    local lines = {}
    for code in pairs(AWKWARD) do
      lines[#lines + 1] = require("djlua.json").encode { code = code, pay = code }
    end
    box:write("in.jsonl", table.concat(lines, "\n") .. '\n{"code":"7","pay":"7"}\n')
    local job, found = looking_up "in.jsonl", {}
    job.to = "out.jsonl"
    local result = managing.run(console, box, job)
    assert.equal(0, result.status, result.stderr)
    for _, row in ipairs(sandbox.records(box:read "out.jsonl")) do
      found[row.code] = row.pay
    end
    assert.same(AWKWARD, found)
  end)

  it("reach a running stream when they change, and stay while a job uses them", function()
    change(add("01", "old"))
    bench:write("data/in/0.csv", "pay\n01\n")
    local document = looking_up(Jobs.file("in", { watch = "50ms", settle = "0" }))
    document.to = Jobs.file("out/clean.csv", { roll_time = "1ms" })
    local job, sent = bench:create(bench.editor, document), 0
    Jobs.publish(bench.editor, job)
    bench.editor:ok("POST", ("/api/streams/%d/start"):format(job.id), {})
    local function await(value)
      server.await(value, function()
        sent = sent + 1
        bench:write(("data/in/%d.csv"):format(sent), "pay\n01\n")
        return server.shell(("cat %s/data/out/*.csv"):format(bench.root)):find(value)
      end)
    end
    await "old"
    change { code = "01", was = "old", value = "new" }
    await "new"
    assert.equal(1, bench.editor:ok("GET", "/api/launches").total)
    bench.editor:post(("/api/streams/%d/stop"):format(job.id))
    assert.same({ { id = job.id, name = job.name } }, shown().jobs)
    for _, used in ipairs { path, "/api/datasources/files" } do
      assert.same({ job.name }, console.admin:delete(used).json.error.jobs)
    end
  end)

  it("mend the file for jobs if a kill left it behind", function()
    change(add("01", "old"))
    console:sql "UPDATE dictionary_entries SET value = 'new' WHERE value = 'old'"
    console:sql("UPDATE dictionaries SET revision = revision + 1 WHERE name = ?", name)
    box:write("in.csv", "pay\n01\n")
    assert.equal("pay\nnew\n", managing.run(console, box, looking_up "in.csv").stdout)
  end)

  it("hold 100,000 entries, in pages and by search", function()
    server.only_in_plain_run()
    local lines = { "code,value" }
    for i = 1, 100000 do
      lines[i + 1] = ("%07d,门店 Shop%d"):format(i, i)
    end
    assert.equal(100000, import(table.concat(lines, "\n")).json.entries)
    assert.same({ { ["0100000"] = "门店 Shop100000" }, 100000 }, { entries "offset=99999" })
    assert.same({ { ["0009999"] = "门店 Shop9999" }, 11 }, { entries "search=shop9999&limit=1" })
    assert.same({ {}, 0 }, { entries "search=%25" })
    box:write("in.csv", "pay\n0054321\n")
    assert.equal("pay\n门店 Shop54321\n", managing.run(console, box, looking_up "in.csv").stdout)
  end)

  describe("in Redis", function()
    local redis, source

    local function await(state)
      server.await("the state " .. state, function() return shown().publication.state == state end)
      return shown().publication
    end

    local function hash(key)
      local map = {}
      for _, row in
        ipairs(sandbox.records(box:djlua({ "copy", redis:url(key) .. "?allow_empty=true", "-?format=jsonl" }).stdout))
      do
        map[row.key] = row.value
      end
      return map
    end

    before_each(function()
      redis, source = require("spec.support.servers.redis").start(), "cache" .. count
      managing.define(console, source, "redis", { host = "127.0.0.1", port = redis.process.port })
      console.editor:ok("PATCH", path, { revision = 1, redis = source })
    end)

    after_each(function()
      console.editor:delete(path)
      redis:remove()
    end)

    it("are published whole at each change, as a hash that a lookup reads", function()
      add_awkward()
      local key = await("published").hash
      assert.same({ "djlua:dictionary:" .. name, AWKWARD }, { key, hash(key) })
      local lines = { "code,value" }
      for i = 1, 2500 do
        lines[i + 1] = ("%04d,v%d"):format(i, i)
      end
      redis:call("CONFIG", "RESETSTAT")
      import(table.concat(lines, "\n"))
      await "published"
      assert.equal("2500\n", redis:call("HLEN", key))
      assert.matches("cmdstat_exec:calls=1,", redis:call("INFO", "commandstats"))
      assert.equal(
        "pay\nv7\n",
        box:clean("pay\n0007\n", ("rules.lookup('pay', { from = %q })"):format(redis:url(key))).clean
      )
      redis:call "FLUSHALL"
      assert.equal("pending", console.editor:ok("POST", path .. "/publish").publication.state)
      await "published"
      assert.equal("2500\n", redis:call("HLEN", key))
    end)

    it("say that the server is away, and try again until it is back", function()
      await "published"
      redis:stop()
      change(add("01", "现金"))
      assert.matches("Connection refused", await("failed").error)
      redis:start()
      local publication = await "published"
      assert.same({ 0, { ["01"] = "现金" } }, { publication.failures, hash(publication.hash) })
    end)

    it("follow their data source, which cannot be deleted, and go to no read-only one", function()
      change(add("01", "现金"))
      await "published"
      local at = "/api/datasources/" .. source
      assert.same({ name }, console.admin:delete(at).json.error.dictionaries)
      local settings = { host = "127.0.0.1", port = redis.process.port, dictionary_prefix = "d:" }
      console.admin:ok("PUT", at, { revision = 1, settings = settings })
      await "published"
      assert.same({ ["01"] = "现金" }, hash("d:" .. name))
      console.admin:ok("PUT", at, { revision = 2, settings = settings, read_only = true })
      assert.matches("read%-only", await("failed").error)
      assert.equal(
        "redis",
        console.editor:post("/api/dictionaries", { name = "other", redis = source }).json.error.field
      )
      assert.is_nil(console.editor:ok("PATCH", path, { revision = shown().revision, redis = NULL }).publication)
      assert.equal(204, console.admin:delete(at).status)
    end)
  end)
end)
