local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"
local spark = require "spec.support.spark"

describe("a Spark session", function()
  local box = sandbox.per_test()
  local start = server.jobs(box)

  local function probe(arguments) return box:djlua(spark.probing(spark.on(arguments))) end

  local function log() return box:shell('cat "$DJLUA_HOME"/spark/logs/v1/*').stdout end

  it("shuffles, broadcasts and streams frames in order, whatever becomes of the attempts", function()
    local result = probe { "shuffle", "drift", faults = "retry,twice,recompute,reverse" }
    assert.equal(spark.SHUFFLED, result.stdout:sub(1, #spark.SHUFFLED), result.stderr)
    assert.matches("\n1\tSpark ran a task of drift again", result.stdout)
    assert.matches("a rule may print", log())
  end)

  it("raises a task's own fault, and retries only what might pass", function()
    assert.equal(spark.REFUSED, probe({ "misuse", "failure", "crash" }).stdout)
    assert.equal(1 + 4, select(2, log():gsub("of refuse: status", "")))
  end)

  for _, signal in ipairs { "INT", "KILL" } do
    it("takes its tasks with it on SIG" .. signal, function()
      local run = start(spark.probing(spark.on { "hang", "-p", "path=" .. box:path "pid" }))
      local task = server.await("a task", function() return tonumber(box:read "pid" or "") end)
      assert.equal(signal == "INT" and 1 or 137, run:stop(signal))
      assert.equal(signal == "INT" and "djlua: interrupted by SIGINT\n" or "", run:log())
      server.await("the task's end", function() return spark.is_gone(task) end)
    end)
  end

  describe("on a worker that has nothing", function()
    local function assert_same_there(arguments)
      arguments.faults = "bare"
      local result = probe(arguments)
      assert.equal(0, result.status, result.stderr .. log())
      assert.equal(box:read "here.csv", result.stdout)
      return result.stdout
    end

    local function needs_namespaces()
      server.only_in_plain_run()
      if not select(2, server.shell "unshare --map-root-user --pid --fork --mount-proc true") then
        getfenv(2).pending "skipped: no user namespaces"
      end
    end

    it("has zones, encodings, Parquet, and the job's modules, files, variables and keys", function()
      needs_namespaces()
      box:shell "mkdir -p 规则 djlua/rules/own && printf 'name,at\\n张三,2024-06-15T02:00:00Z\\nbad,\\n' | iconv -t GBK >in.csv"
      box:write("规则/late.lua", "return function(row) if row.name == 'bad' then error 'no' end end")
      box:write("djlua/rules/own/init.lua", "return { mark = '!' }")
      box:write("prefix.txt", "店")
      box:write("key", ("k"):rep(32))
      box:write("job.lua", [[
local dj, rules, own = require "djlua", require "djlua.rules.core", require "djlua.rules.own"
local prefix = io.open("prefix.txt"):read "*a"
return dj.job { from = "in.csv?encoding=gbk", dirty = "dirty.csv", rules = {
  dj.rule("own", { adds = { "tag text", "said text" } }, function(row)
    row.tag, row.said = prefix .. row.name .. own.mark .. os.getenv "SHOP", select(2, pcall(require "规则.late", row))
  end),
  rules.time("at", { zone = "Asia/Shanghai", optional = true }),
  require("djlua.rules.pii").tokenize("name", { key = "file:key" }),
} }]])
      local middle = require("spec.support.parquet").is_available() and "out.parquet" or "out.jsonl"
      box:write("calls", ("job.lua --to %s\ncopy %s out.csv\n"):format(middle, middle))
      local rows = assert_same_there { "calls", "-p", "ship=job.lua,in.csv", env = { SHOP = "7" } }
      assert.matches(",2024%-06%-15 10:00:00,店张三!7,\n.*,,店bad!7,%./规则/late%.lua:1: no\n", rows)
    end)
  end)
end)
