-- What the console keeps from viewers and editors, and what it keeps them from steering.
local launches = require "spec.support.console_launches"
local managing = require "spec.support.console_managing"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"
local support = require "spec.support.console_jobs"

server.only_in_plain_run()

local file, save, publish = support.file, support.save, support.publish
local PASSWORD, PHONE = "s3cret-pw", "13812345678"

describe("the console's discretion", function()
  local bench, box = support.per_file(), sandbox.per_test()
  local services = require("spec.support.servers.alert_services").per_file()
  local cache

  lazy_setup(function()
    cache = require("spec.support.servers.redis").start()
    cache:call("HSET", "words", "1", "one")
    cache:call("CONFIG", "SET", "requirepass", PASSWORD)
    local settings = { host = "127.0.0.1", port = cache.process.port }
    bench:add_source("cache", "redis", settings, { secrets = { password = PASSWORD } })
    local secrets = { url = services:channel("slack").url }
    local channel = { name = "ops", type = "slack", is_default = true, settings = {}, secrets = secrets }
    bench.admin:ok("POST", "/api/channels", channel)
  end)

  lazy_teardown(function() cache:remove() end)

  local function ask(job, what, tree, params)
    return bench.editor:post(job.url .. "/" .. what, { document = tree and support.text(tree), params = params })
  end

  local function published(client, tree)
    local job = bench:create(client, tree)
    publish(client, job)
    return job
  end

  local function export(tree) return bench.editor:get(bench:create(bench.editor, tree).url .. "/export?format=lua") end

  local function assert_lacks(text, ...)
    for _, piece in ipairs { ... } do
      assert(not text:find(piece, 1, true), ("%s is in %s"):format(piece, text))
    end
  end

  -- The replies to every GET that has no parameter but a job's, a launch's, a run's or these names.
  local function all_that_is_shown(client, job, launch)
    local values = { jobs = job.id, launches = launch.id, runs = launch.run, versions = 1 }
    values.datasources, values.channels = "cache", "ops"
    local urls = {}
    for path, methods in pairs(client:ok("GET", "/api/openapi.json").paths) do
      path = path:gsub("(%a+)/%b{}", function(kind) return values[kind] and kind .. "/" .. values[kind] end)
      local url = bench.console.url .. path .. (path:find "^/api/dirty" and "?job=" .. job.name or "")
      urls[#urls + 1] = methods.get and not path:find "{" and sandbox.quote(url) or nil
    end
    local command = "curl -q -sS --noproxy '*' -w '\\n@@%%{http_code}\\n' -H 'Cookie: %s' %s"
    local text = server.run(command:format(client.cookie, table.concat(urls, " ")))
    assert(select(2, text:gsub("@@200", "")) > 30 and not text:find "@@5", text)
    return text
  end

  local function await_dirty_rows(job)
    server.await("the index", function() return bench.editor:ok("GET", "/api/dirty?job=" .. job.name).items[1] end)
  end

  it("calls a place by its data source's name, and leaves cells as they are", function()
    local job, cell = bench:create(bench.editor), bench.root .. "/data/a"
    bench:add_source("shop", "sqlite", { file = bench.root .. "/shop.db" })
    bench.editor:ok("POST", "/api/dictionaries", { name = "pay" })
    for expected, tree in pairs {
      ["files/none.csv"] = { from = file "none.csv" },
      ["files/orders.csv"] = { rules = { { name = "money", field = "amout" } } },
      ["sqlite:shop"] = { from = { datasource = "shop", table = "none" } },
      ["dictionary:pay"] = { rules = { { name = "lookup", field = "id", from = { dictionary = "pay" }, key = "k" } } },
    } do
      local text = ask(job, "trial", tree).text .. ask(job, "validation", tree).text
      assert.matches(expected, text, 1, true)
      assert_lacks(text .. ask(job, "samples/from-source", tree).text, bench.root)
    end
    assert.matches('"files/none ', bench.editor:get("/api/datasources/files/entries?path=none").text)
    bench:write("data/paths.csv", "id,path\n1," .. cell .. "\n")
    local trial = ask(job, "trial", { from = file "paths.csv" }).json
    assert.same({ "files/paths.csv", cell, cell }, { trial.source, trial.rows[1].before[2], trial.rows[1].after[2] })
  end)

  it("shows a viewer no row, by any route", function()
    bench:write("data/people.csv", ("id,name,phone\n1,张三丰,%s\n2,李四光,%s\n"):format(PHONE, PHONE))
    local rules = { { name = "match", field = "name", pattern = "x" } }
    local job = published(bench.editor, { from = file "people.csv", rules = rules })
    local launch = support.run(bench.editor, job)
    await_dirty_rows(job)
    assert.matches(PHONE, bench.editor:get("/api/dirty?job=" .. job.name).text)
    assert_lacks(all_that_is_shown(bench.console.viewer, job, launch), PHONE, "张三丰")

    -- Without its header, a file's first row gives the names of its fields.
    local bare = published(bench.editor, { from = file("people.csv", { header = "2" }) })
    assert_lacks(bench.console.viewer:get(bare.url .. "/lineage").text, PHONE, bench.root)
    bench:write("data/people.csv", ("Wang Wu,张三丰,%s\nA,b,c\n"):format(PHONE))
    launch = support.run(bench.editor, job)
    bench.console:sql "DELETE FROM lineages"
    assert.matches("no field", bench.console.viewer:get(job.url .. "/lineage").text)
    assert_lacks(all_that_is_shown(bench.console.viewer, job, launch), PHONE, "张三丰", "Wang Wu")
  end)

  it("gives a stored secret to no reply, log, file, argument or variable", function()
    local escaped = PASSWORD:gsub(".", function(sign) return "\\" .. sign:byte() end)
    local hold = 'while io.open "hold" do require("djlua.c").children_wait(nil, 0, 10) end'
    local code = ('io.stderr:write "with %s\\n" %s'):format(escaped, hold)
    local from, rules = { datasource = "cache", hash = "words" }, { { name = "lua", code = code } }
    local first = { name = "a", from = from, rules = rules, to = file "a.csv" }
    local job = published(bench.admin, { steps = { first, { name = "b", from = from, to = file "b.csv" } } })
    launches.hold(bench.console)
    local id = launches.start(bench.console, job.id)
    server.await("the step", function() return launches.log(bench.console, id):find "with " end)
    local spelled = PASSWORD:gsub(".", function(sign) return ("%02x"):format(sign:byte()) end)
    local pids, seen = { launches.pid(bench.console, id) }, {}
    for i, pid in ipairs(pids) do
      seen[i] = server.run(("cd /proc/%d && cat cmdline environ"):format(pid))
      for child in server.run(("cat /proc/%d/task/*/children"):format(pid)):gmatch "%d+" do
        table.insert(pids, tonumber(child))
      end
    end
    launches.let_go(bench.console)
    assert.is_true(#pids >= 3) -- the keeper, the worker and the step
    local launch = launches.await(bench.console, id)
    assert.equal("ok", launch.state, launch.error)
    assert.matches("with ***", launches.log(bench.console, id), 1, true)
    local shown = all_that_is_shown(bench.admin, job, launch) .. bench.admin:get(job.url .. "/export?format=lua").text
    for _, secret in ipairs { PASSWORD, spelled, services.TOKEN } do
      assert_lacks(table.concat(seen) .. shown, secret)
      assert.equal("", managing.traces(bench.console, box, secret))
    end
  end)

  it("exports a script that names the channels it lacks, and sends a password only to its own server", function()
    assert.matches('\n%-%- It does not alert the console\'s channels "ops"', export({}).text)
    local script = bench:create(bench.admin, { script = "#!/usr/bin/env djlua\nreturn 1" })
    assert.matches('^#!.*return 1\n%-%- It does not .*"ops"', bench.editor:get(script.url .. "/export?format=lua").text)

    local other = require("spec.support.servers.redis").start()
    finally(function() other:remove() end)
    other:call("HSET", "words", "1", "elsewhere")
    for _, hash in ipairs { ("x@127.0.0.1:%d/words"):format(other.process.port), "words?db=1" } do
      cache:call("-a", PASSWORD, "--no-auth-warning", "HSET", hash, "1", "own")
      box:write("job.lua", export({ from = { datasource = "cache", hash = hash } }).text)
      local result = box:djlua { "job.lua", "-p", "cache_password=" .. PASSWORD, "--to", "-?format=csv" }
      assert.equal("key,value\n1,own\n", result.stdout, result.stderr)
    end
    assert.equal("/from/path", export({ from = file "a.csv?format=lines" }).json.error.path)
    local fill = { name = "fill", fields = "value", value = "${cache_password}" }
    local reply = export { from = { datasource = "cache", hash = "words" }, rules = { fill } }
    assert.matches("stands for a data source's secret", reply.json.error.message)
  end)

  it("exports an editor's text as text", function()
    local marker = box:path "ran"
    local run = ("io.open(%q,'w')"):format(marker)
    for _, text in ipairs { '"..' .. run .. '.."', "\\]]..%s..[[" .. run, "\n" .. run .. "--", "\r" .. run .. "--" } do
      local rules = {
        { name = "fill", ruleName = text:gsub("%c", ""), fields = "city", value = text .. "${p}" },
        { name = "lookup", field = "city", map = { [text] = text }, miss = "keep" },
        { name = "route", field = "id", routes = { [text] = { { name = "trim" } } }, otherwise = text },
      }
      local reply = export { rules = rules, params = { p = text, [text] = "1" } }
      assert.equal(200, reply.status, reply.text)
      box:write("job.lua", reply.text)
      local result = box:djlua { "job.lua", "--to", "blackhole:" }
      assert.equal(0, result.status, result.stderr)
      assert.is_nil(box:read "ran")
    end
  end)

  describe("lets no editor's parameter steer an admin's part", function()
    local MONEY = { { name = "money", field = "amount" } }

    it("through a default that names a system date", function()
      bench:write("outside/a.csv", "id\nsecret\n")
      for _, name in ipairs { "system.biz.date", "system.biz.curdate", "system.datetime" } do
        local tree = { from = bench.root .. "/data/${day}.csv", params = { day = "${" .. name .. "}" } }
        local job = bench:create(bench.admin, tree)
        assert.equal("admin_only", ask(job, "trial", nil, { [name] = "../outside/a" }).code)
        assert.equal("job_failed", ask(job, "trial", nil, { [name] = "20240615" }).code)
        tree.params[name] = "../outside/a"
        assert.equal("admin_only", save(bench.editor, job, tree).code)
      end
    end)

    it("through the replay of an earlier version's run, or the restart of its stream", function()
      local job = published(bench.editor, { rules = MONEY, to = file "${p}.csv", params = { p = "plain" } })
      local own, admins = support.run(bench.editor, job, { p = "own" }), support.run(bench.admin, job, { p = "admins" })
      bench.editor:ok("POST", "/api/streams/" .. job.id .. "/start", { params = { p = "stream" } })
      bench.editor:ok("POST", "/api/streams/" .. job.id .. "/stop")
      launches.await_all(bench.console, job.id, 2)
      save(bench.admin, job, { rules = MONEY, to = bench.root .. "/data/${p}.csv", params = { p = "plain" } })
      publish(bench.admin, job)
      local function preview(id) return bench.editor:ok("POST", "/api/dirty/preview", { job = job.name, run = id }) end
      assert.equal("admins_parameter", preview(own.run).refusals[1].code)
      assert.equal(1, preview(admins.run).judged)
      assert.equal("admin_only", bench.admin:post("/api/streams/" .. job.id .. "/restart", {}).code)
    end)
  end)
end)
