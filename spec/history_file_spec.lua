local Sqlite = require "djlua.sqlite"
local history = require "spec.support.history"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local outline = history.outline

describe("the history's file", function()
  local box = history.per_test()

  before_each(function() box:write("in.csv", "id\n1\n") end)

  -- The job must succeed, with one warning.
  local function copy_despite(pattern, prefix)
    os.remove(box:path "out.csv")
    local result = box:shell((prefix or "") .. ' "$DJLUA" copy in.csv out.csv -q')
    assert.same({ 0, "id\n1\n" }, { result.status, box:read "out.csv" }, result.stderr)
    assert.matches("^djlua: warning: the history is not kept: [^\n]*" .. pattern .. "[^\n]*\n$", result.stderr)
  end

  describe("fails no job", function()
    it("if there is nowhere to keep it, or a setting is wrong", function()
      copy_despite("neither DJLUA_HOME nor HOME", "env -u DJLUA_HOME -u HOME")
      copy_despite("cannot make the folder", "DJLUA_HOME=in.csv/home")
      copy_despite("must be on or off", "DJLUA_HISTORY=perhaps")
      copy_despite("must be a time", "DJLUA_HISTORY_TIME=soon")
      box:run 'mkdir -p "$DJLUA_HOME/history.db"'
      copy_despite "unable to open"
    end)

    it("if it is read-only, and can then still be listed", function()
      box:run '"$DJLUA" copy in.csv out.csv; chmod -R a-w "$DJLUA_HOME"'
      finally(function() box:shell 'chmod -R u+w "$DJLUA_HOME"' end)
      local unprivileged = box:run "id -u" == "0\n" and "setpriv --bounding-set -dac_override" or ""
      copy_despite("readonly", unprivileged)
      assert.matches(" copy .* ok ", box:run(unprivileged .. ' "$DJLUA" runs'))
    end)

    it("if it cannot grow, and is sound afterwards", function()
      box:run '"$DJLUA" copy in.csv out.csv'
      copy_despite("disk", "ulimit -f 80;")
      box:run '"$DJLUA" copy in.csv out.csv'
      assert.same({ "ok", "ok" }, outline(box:runs(), "status"))
      assert.equal("ok", box:sql "PRAGMA integrity_check")
    end)

    it("if it is damaged, and is then left as it is", function()
      box:run '"$DJLUA" copy in.csv out.csv'
      box:sql "PRAGMA wal_checkpoint(TRUNCATE)"
      local sound = sandbox.read(box:history_path())
      for _, damaged in ipairs { sound:sub(1, 4096) .. ("x"):rep(#sound - 4096), ("no database\n"):rep(500) } do
        box:write("../home/history.db", damaged)
        copy_despite "move it away"
        assert.is_true(damaged == sandbox.read(box:history_path()))
        local listed = box:shell '"$DJLUA" runs'
        assert.same({ 1, true }, { listed.status, listed.stderr:find "history.db: .*move it away" ~= nil })
      end
      box:run 'mv "$DJLUA_HOME/history.db" damaged.db; "$DJLUA" copy in.csv out.csv'
      assert.equal(1, #box:runs())
    end)

    it("if it is locked at the end, and the run is then not taken for killed", function()
      box:run "mkfifo pipe.csv"
      local job = box:start { "copy", "pipe.csv", "out.csv", "-q" }
      server.await("the start", function() return box:runs()[1] end)
      local other = Sqlite.open(box:history_path(), { writes = true, wait = 60 })
      finally(function() other:close() end)
      other:script "BEGIN IMMEDIATE"
      box:run "cat in.csv >pipe.csv"
      assert.same({ 0, "id\n1\n" }, { job:stop(), box:read "out.csv" })
      assert.matches("^djlua: warning: the history is not kept: .*locked\n$", job:log())
      local run = box:runs()[1]
      assert.equal("ok", run.status)
      assert.matches("counts are incomplete", run.error)
      other:script "ROLLBACK"
      box:run '"$DJLUA" copy in.csv out.csv'
      assert.equal("ok|1\nok|0", box:sql "SELECT status, error IS NOT NULL FROM runs")
    end)

    it("if it is removed during the run", function()
      box:job [[from = "in.csv", to = "out.csv",
        rules = { dj.rule("remove", function() os.execute 'rm -r "$DJLUA_HOME"' end) }]]
      assert.equal("", box:run '"$DJLUA" job.lua -q 2>&1')
      assert.same({ "spec ok 1" }, outline(box:runs(), "job status read"))
    end)
  end)

  it("is left untouched if it is of a later version, or another program's", function()
    box:run '"$DJLUA" copy in.csv out.csv'
    for change, message in pairs {
      ["PRAGMA user_version = 999"] = "is of version 999",
      ["PRAGMA application_id = 7; PRAGMA journal_mode = DELETE"] = "was not made by djlua",
    } do
      box:run 'rm -r "$DJLUA_HOME"; "$DJLUA" copy in.csv out.csv'
      box:sql(change)
      local before = sandbox.read(box:history_path())
      copy_despite(message)
      assert.matches(message, box:shell('"$DJLUA" runs').stderr)
      assert.equal(1, box:shell('"$DJLUA" runs --keep 1').status)
      assert.is_true(before == sandbox.read(box:history_path()))
      assert.equal("", sandbox.read(box:history_path() .. "-wal") or "")
    end
  end)

  local FIXTURE = sandbox.quote(sandbox.ROOT .. "/spec/fixtures/history-v1")

  local function restore()
    box:run(('mkdir "$DJLUA_HOME" && sqlite3 "$DJLUA_HOME/history.db" <%s.sql'):format(FIXTURE))
  end

  local function assert_reports_fixture(prefix)
    local model = sandbox.records(box:run((prefix or "") .. ' "$DJLUA" report 2024-06-15 --zone UTC --json'))[1]
    assert.same({ "sales read 1", "sales money 1", "copy read 1" }, outline(model.rules, "job name rejected"))
    assert.same({ "amount not a number aaaa 1" }, outline(model.rules[2].reasons, "field reason shape rows"))
    assert.same({ "not_null 1 0", "drift 0 1" }, outline(model.checks, "name failed skipped"))
    assert.same({ "stores.csv 2 1" }, outline(model.joins, "with rows unmatched"))
  end

  it("of version 1 is read, reported, and added to", function()
    restore()
    local function assert_has(expected, found, path)
      if type(expected) ~= "table" then return assert.equal(expected, found, path) end
      assert.equal(#expected, #found, path)
      for key, value in pairs(expected) do assert_has(value, found[key], path .. "." .. key) end
    end
    local shown = sandbox.records(box:run(("cat %s.jsonl"):format(FIXTURE)))
    assert.equal(2, #shown)
    box:run '"$DJLUA" copy in.csv out.csv'
    assert.same({ "copy ok", "copy killed", "sales ok", "sales failed" }, outline(box:runs(), "job status"))
    for _, each in ipairs(shown) do assert_has(each.runs, box:runs(each.runs[1].run), "runs") end
    assert_reports_fixture()
  end)

  it("keeps its version through a report, so that an earlier djlua can go on writing to it", function()
    restore()
    assert_reports_fixture()
    assert.equal("1\n3", box:sql "PRAGMA user_version; SELECT count(*) FROM digests_v1")
  end)

  it("is reported whole when digests are missing and cannot be added", function()
    restore()
    assert_reports_fixture()
    box:sql [[DELETE FROM digests_v1 WHERE period_id IN (SELECT period_id FROM rules WHERE name = 'money');
      DELETE FROM kinds_v1 WHERE facts LIKE '%money%';
      CREATE TRIGGER refuse BEFORE INSERT ON digests_v1 BEGIN SELECT raise(ABORT, 'no'); END]]
    assert_reports_fixture()
    assert.equal("2", box:sql "SELECT count(*) FROM digests_v1")
  end)

  it("is listed and reported even if it cannot be written", function()
    restore()
    box:run 'chmod -R a-w "$DJLUA_HOME"'
    finally(function() box:shell 'chmod -R u+w "$DJLUA_HOME"' end)
    local unprivileged = box:run "id -u" == "0\n" and "setpriv --bounding-set -dac_override" or ""
    assert.matches(" sales .* ok ", box:run(unprivileged .. ' "$DJLUA" runs'))
    assert_reports_fixture(unprivileged)
  end)

  it("keeps a reason's words for as long as a run has that reason, and no longer", function()
    restore()
    assert_reports_fixture()
    box:sql "UPDATE runs SET updated = iif(job = 'sales', 0, unixepoch())"
    box:run '"$DJLUA" runs --keep 30'
    local words = box:sql "SELECT coalesce(facts ->> 'name', facts ->> 'reason') FROM kinds_v1 ORDER BY 1 DESC"
    assert.equal("read\nhas 1 field, not 4", words)
  end)

  describe("is migrated", function()
    local FIRST, SECOND = "CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b; UPDATE t SET a = a + 1"

    local function migrate(...)
      local db = Sqlite.open(box:path "own.db", { writes = true, wait = 5 })
      local ok, result = pcall(db.change, db, { application = 7, migrations = { ... } }, function()
        return db:first "SELECT *, (SELECT user_version FROM pragma_user_version) AS version FROM t"
      end)
      db:close()
      return ok and result or tostring(result)
    end

    it("by each step once, in order", function()
      assert.same({ a = 1, version = 1 }, migrate(FIRST))
      assert.same({ a = 2, b = 20, version = 3 }, migrate(FIRST, SECOND, "UPDATE t SET b = a * 10"))
      assert.same({ a = 2, b = 20, version = 3 }, migrate(FIRST, SECOND, "UPDATE t SET b = 0"))
      assert.matches("is of version 3, and this djlua knows 2", migrate(FIRST, SECOND))
    end)

    it("whole or not at all", function()
      migrate(FIRST)
      assert.matches("no such table: missing", migrate(FIRST, SECOND, "DROP TABLE missing"))
      assert.same({ a = 1, version = 1 }, migrate(FIRST))
    end)

    it("once, by many processes at a time", function()
      migrate(FIRST)
      box:write("migrate.lua", ([[local db = require("djlua.sqlite").open("own.db", { writes = true, wait = 60 })
        db:change({ application = 7, migrations = { %q, %q } }, function() end)]]):format(FIRST, SECOND))
      assert.equal("", box:run 'for n in $(seq 8); do "$DJLUA" exec migrate.lua 2>&1 & done; wait')
      assert.same({ a = 2, version = 2 }, migrate(FIRST, SECOND))
    end)
  end)

  it("keeps its log short", function()
    local path, report = box:path "own.db", require("djlua.run.report").new "spec"
    for _ = 1, 60 do assert.is_nil(require("djlua.history").record(report, { path = path })) end
    assert.is_true(#box:read "own.db-wal" < 1.2 * 2 ^ 20)
    assert.equal("60\n", box:run "sqlite3 own.db 'SELECT count(*) FROM runs'")
  end)
end)
