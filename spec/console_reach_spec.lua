-- What an editor's job can reach of servers and Delta tables. Kafka is librdkafka's mock, and S3 and WebHDFS stand-ins.
local json = require "djlua.json"
local lake = require "spec.support.lake"
local parquet = require "spec.support.parquet"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"
local support = require "spec.support.console_jobs"
local tables = require "djlua.tables"

server.only_in_plain_run()

local SECRET = "not-for-editors"

describe("the reach of an editor's job", function()
  local bench, started = support.per_file(), {}

  local function keep(process)
    table.insert(started, process)
    return process
  end

  after_each(function()
    while #started > 0 do
      table.remove(started):remove()
    end
  end)

  local function shell(command, ...)
    local start = ("cd %s && export DJLUA_HOME=other && "):format(sandbox.quote(bench.root))
    return server.run(start .. command:format(...):gsub("$DJLUA", { ["$DJLUA"] = sandbox.quote(sandbox.PROGRAM) }))
  end

  local function ask(job, what, tree, params)
    return bench.editor:post(job.url .. "/" .. what, { document = support.text(tree), params = params })
  end

  local function assert_kept_out(job, from, params)
    local reply = ask(job, "trial", { from = from }, params)
    assert.same({ from, params, 422 }, { from, params, reply.status })
    assert.is_nil(reply.text:find(SECRET, 1, true))
    return reply.json.error.message
  end

  local function published(tree)
    local job = bench:create(bench.editor, tree)
    support.publish(bench.editor, job)
    return job
  end

  -- Every route that opens a source, given the one that is allowed and then one that is not.
  local function assert_every_route_holds(from, allowed, forbidden)
    local job = published { from = from, params = { p = allowed } }
    local params, editor = { p = forbidden }, bench.editor
    assert.equal(200, ask(job, "trial", { from = from }, { p = allowed }).status)
    assert_kept_out(job, from, params)
    assert.equal(422, ask(job, "samples/from-source", { from = from }, params).status)
    assert.is_false(ask(job, "validation", { from = from }, params).json.valid)
    local side = { rules = { { name = "lookup", field = "id", from = from } } }
    assert.equal(422, ask(job, "trial", side, params).status)
    assert.equal("failed", support.run(editor, job, params).state)
    assert.is_true(editor:ok("POST", job.url .. "/lineage").is_partial)
    local terms = { job = job.id, cron = "0 2 * * *", zone = "UTC", params = params, paused = true }
    local schedule = editor:ok("POST", "/api/schedules", terms)
    editor:ok("POST", "/api/backfills", { schedule = schedule.id, from = "2024-06-01", to = "2024-06-01" })
    for _, launch in ipairs(require("spec.support.console_launches").await_all(bench.console, job.id, 2)) do
      assert.same({ "failed", "job_wrong" }, { launch.state, launch.reason })
    end
    assert.is_nil((bench:read "data/clean.csv" or ""):find(SECRET, 1, true))
  end

  it("ends at MariaDB's database, though the login may read and write another", function()
    local db = keep(require("spec.support.servers.mariadb").start())
    db:sql(
      ([[CREATE USER etl; GRANT ALL ON *.* TO etl; CREATE DATABASE hr; CREATE TABLE hr.pay (id TEXT, word TEXT);
      INSERT INTO hr.pay VALUES ('1', '%s');
      CREATE TABLE t (id INT, word TEXT); INSERT INTO t VALUES (1, 'a')]]):format(
        SECRET
      )
    )
    bench:add_source("shop", "mysql", { host = "127.0.0.1", port = db.port, database = "test", user = "etl" })
    local job, from = bench:create(bench.editor), { datasource = "shop", table = "${p}" }
    assert_every_route_holds(from, "t", "hr.pay")
    for _, name in ipairs { "`hr`.`pay`", "hr%2Epay", "t` JOIN `hr", "t?table=hr.pay", "../hr/pay", "${q}" } do
      assert_kept_out(job, from, { p = name, q = "hr.pay" })
    end
    for _, option in ipairs { "cursor", "split" } do
      for _, text in ipairs { "(SELECT word FROM hr.pay)", "id` FROM hr.pay -- " } do
        assert_kept_out(job, { datasource = "shop", table = "t", [option] = text })
      end
    end
    for _, option in ipairs { "host", "socket", "database", "user", "sql", "values" } do
      assert_kept_out(job, { datasource = "shop", table = "t", [option] = "select * from hr.pay" })
    end
    for _, role in ipairs { "to", "dirty" } do
      local writer = published { [role] = from, params = { p = "made" } }
      assert.equal("failed", support.run(bench.editor, writer, { p = "hr.made" }).state)
    end
    local field = "x` TEXT) SELECT word FROM hr.pay -- "
    local rules = { { name = "rename", field = "city", to = field .. "." } }
    assert.equal("ok", support.run(bench.editor, published { rules = rules, to = from }, { p = "odd" }).state)
    assert.same({ "pay", "4" }, { db:sql "SHOW TABLES IN hr", db:sql "SELECT count(*) FROM odd" })
  end)

  it("ends at Kafka's prefix, and at its broker", function()
    local kafka = require "spec.support.servers.kafka"
    local broker, other = keep(kafka.start()), keep(kafka.start())
    local open, closed, elsewhere = broker:topic(1), broker:topic(1), other:topic(1)
    open:send { '{"id":"1"}' }
    closed:send { json.encode { id = SECRET } }
    bench:add_source("bus", "kafka", { hosts = { broker.address }, prefix = open.name })
    local job, from = bench:create(bench.editor), { datasource = "bus", topic = "${p}", stop = "end" }
    assert_every_route_holds(from, open.name, closed.name)
    for _, rest in ipairs { "," .. closed.name, "?bootstrap.servers=" .. other.address, "/../" .. closed.name } do
      assert.matches("only letters", assert_kept_out(job, from, { p = open.name .. rest }))
    end
    for _, option in ipairs { "bootstrap.servers", "metadata.broker.list", "properties", "bootstrapServers" } do
      local moved = { datasource = "bus", topic = open.name, [option] = other.address }
      assert.matches("a job cannot set", assert_kept_out(job, moved))
    end
    local writer = published { to = { datasource = "bus", topic = "${p}" }, params = { p = open.name } }
    assert.equal("failed", support.run(bench.editor, writer, { p = closed.name }).state)
    assert.same({ 1, 0 }, { #closed:messages(), #elsewhere:messages() })
  end)

  for _, kind in ipairs { "s3", "webhdfs" } do
    it("ends at the folder of " .. kind .. ", however a path is escaped", function()
      local stand_in = require "spec.support.servers.storage_stand_in"
      local remote = keep(stand_in.start(kind))
      local storage = require("djlua.lake.storage").open(remote.root, remote.options)
      storage:put("dw/a.csv", "id\n1\n")
      storage:put("dw2/a.csv", "id\n" .. SECRET .. "\n")
      if kind == "s3" then
        local keys = { access_key = stand_in.ACCESS_KEY, secret_key = stand_in.SECRET_KEY }
        local settings = { endpoint = remote.options.endpoint, bucket = "bucket", root = "dw" }
        bench:add_source(kind, kind, settings, { secrets = keys })
      else
        bench:add_source(kind, kind, { hosts = { remote.host }, root = "/dw", user = "etl" })
      end
      local job, from = bench:create(bench.editor), { datasource = kind, path = "${p}" }
      assert.equal(1, ask(job, "trial", { from = from }, { p = "." }).json.read)
      for _, path in ipairs { "../dw2/a.csv", "%2e%2e/dw2/a.csv", "x%2f..%2f..%2fdw2/a.csv", "[.][.]/dw2/a.csv" } do
        assert_kept_out(job, from, { p = path })
      end
    end)
  end

  describe("in Delta tables and Parquet files", function()
    local from = { datasource = "lake", path = "${p}" }

    before_each(function()
      if parquet.is_absent() then return pending(parquet.SKIPPED) end
      if bench:read "outside/in.csv" then return end
      bench:write("outside/in.csv", "id,word\n1," .. SECRET .. "\n")
      shell "$DJLUA copy outside/in.csv outside/a.parquet && $DJLUA copy outside/in.csv delta:outside/t"
      shell "$DJLUA copy data/orders.csv delta:data/open && ln -s ../outside data/away"
      bench:add_source("lake", "delta", { root = bench.root .. "/data" })
    end)

    local function forge(name, path)
      local add = lake.add(path, { size = #bench:read "outside/a.parquet" })
      local lines = {}
      for i, action in ipairs { lake.PROTOCOL, lake.metadata { "id string", "word string" }, add } do
        lines[i] = require("dkjson").encode(action) .. "\n"
      end
      bench:write(lake.commit_path("data/" .. name, 0), table.concat(lines))
    end

    it("ends at the folder, whatever a table's log names", function()
      local job, outside = bench:create(bench.editor), bench.root .. "/outside/a.parquet"
      assert_every_route_holds(from, "open", "../outside/t")
      assert_kept_out(job, from, { p = "away/t" })
      shell "cp outside/a.parquet data/own.parquet"
      forge("forged", bench.root .. "/data/own.parquet")
      assert.equal(1, ask(job, "trial", { from = from }, { p = "forged" }).json.read)
      for _, path in ipairs {
        outside,
        "file://" .. outside,
        "../../outside/a.parquet",
        "%2e%2e/%2e%2e/outside/a.parquet",
        "../away/a.parquet",
        "../awa*/a.parquet",
      } do
        forge("forged", path)
        assert_kept_out(job, from, { p = "forged" })
      end
      forge("forged", outside)
      assert_kept_out(job, tables.merge(from, { since = "-1" }), { p = "forged" })
      bench:write("data/keys.csv", "id,word\n1,new\n")
      local to = { datasource = "lake", path = "forged", mode = "upsert", key = { "id" } }
      assert.equal("failed", support.run(bench.editor, published { from = support.file "keys.csv", to = to }).state)
      assert.equal("", shell("grep -rl %s data/forged || true", SECRET))
    end)

    it("still writes and upserts a table of many partitions", function()
      local lines = { "id,day" }
      for i = 1, 40 do
        lines[i + 1] = i .. "," .. i
      end
      bench:write("data/days.csv", table.concat(lines, "\n") .. "\n")
      for _, more in ipairs { { partition = { "day" } }, { mode = "upsert", key = { "id" } } } do
        local to = tables.merge({ datasource = "lake", path = "days" }, more)
        local launch = support.run(bench.editor, published { from = support.file "days.csv", to = to })
        assert.equal("ok", launch.state, launch.error)
      end
      assert.equal(40, ask(bench:create(bench.editor), "trial", { from = from }, { p = "days" }).json.read)
    end)

    it("reads no file that a Parquet file names", function()
      local bytes, name = bench:read "outside/a.parquet", bench.root .. "/outside/a.parquet"
      local start = #bytes - 7 - (bytes:byte(-8) + 256 * bytes:byte(-7))
      -- Thrift: the first column chunk of the one row group gets a file_path, and the pages are blanked.
      local field = "\24" .. string.char(#name) .. name:gsub("%%", "%%%%") .. "\22"
      local footer, count = bytes:sub(start, -9):gsub("(\25\28\25\44)\38", "%1" .. field, 1)
      assert.equal(1, count)
      local ending = string.char(#footer % 256, math.floor(#footer / 256), 0, 0) .. "PAR1"
      bench:write("data/pointer.parquet", "PAR1" .. ("\0"):rep(start - 5) .. footer .. ending)
      assert_kept_out(bench:create(bench.editor), support.file "pointer.parquet")
    end)

    it("lets no job forge a log, or write through a link or by a partition's name", function()
      local before = shell "find outside | sort"
      local forger = published { to = support.file "${p}", params = { p = "a.json" } }
      assert.equal("failed", support.run(bench.editor, forger, { p = lake.commit_path("open", 1) }).state)
      shell "mkdir -p data/linked data/parts data/table && ln -s ../../outside/t/_delta_log data/linked/_delta_log"
      assert.matches("leads out", assert_kept_out(bench:create(bench.editor), from, { p = "linked" }))
      bench:write("data/odd.csv", "id,../../outside/x\n1,/../../../outside/y\n")
      bench:write("data/plain.csv", "id,day\n1,1\n")
      shell "ln -s ../../outside data/parts/day=1 && ln -s ../../outside data/table/day=1"
      for name, to in pairs { parts = { datasource = "files", format = "parquet" }, table = { datasource = "lake" } } do
        local odd = tables.merge(to, { path = "odd_" .. name, partition = { "../../outside/x" } })
        support.run(bench.editor, published { from = support.file("odd.csv", { header = "1" }), to = odd })
        assert.equal(before, shell "find outside | sort")
        local linked = tables.merge(to, { path = name, partition = { "day" } })
        support.run(bench.editor, published { from = support.file "plain.csv", to = linked })
        assert.same({ name, before }, { name, shell "find outside | sort" })
      end
    end)
  end)
end)
