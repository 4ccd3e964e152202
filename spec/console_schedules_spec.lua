local launches = require "spec.support.console_launches"
local server = require "spec.support.server"
local tables = require "djlua.tables"

describe("a schedule", function()
  local console = require("spec.support.console").per_file(launches.with_clock "2024-06-10T12:00+08:00")
  local job, made

  -- By default daily at 02:00 in Shanghai, where it is then the day before in UTC.
  local function schedule(terms)
    made = console.editor:ok(
      "POST",
      "/api/schedules",
      tables.merge({ job = job, cron = "0 2 * * *", zone = "Asia/Shanghai" }, terms or {})
    )
    made.url = "/api/schedules/" .. made.id
    return made
  end

  -- Returns once the schedule has seen the clock.
  local function move_to(time, next_at)
    launches.set_clock(console, time .. "+08:00")
    server.await(
      "the schedule",
      function() return console.editor:ok("GET", made.url).next_at == next_at .. "T18:00:00Z" end
    )
  end

  local function outcomes(count)
    local lines = {}
    for i, launch in ipairs(launches.await_all(console, job, count)) do
      local skipped = launch.slots and (" %s %d"):format(launch.reason, launch.slots) or ""
      lines[i] = launch.params.bizDate .. " " .. launch.state .. skipped
    end
    return lines
  end

  local function backfill(path, terms) return console.editor:post(path, tables.merge({ schedule = made.id }, terms)) end

  lazy_setup(function()
    local wrong_for_one_date = 'max_dirty = dj.param("bizDate", "") == "2024-05-02" and "no" or nil'
    job = launches.publish(console, launches.script(console, "hold()", wrong_for_one_date))
  end)

  after_each(function()
    launches.let_go(console)
    if made then console.editor:ok("DELETE", made.url) end
    launches.await_all(console, job, 0)
    console:sql "DELETE FROM launches"
    launches.set_clock(console, "2024-06-10T12:00+08:00")
    made = nil
  end)

  it("runs its slot for the day before in its zone", function()
    server.only_in_plain_run()
    assert.equal("2024-06-10T18:00:00Z", schedule({ missed = "skip" }).next_at)
    move_to("2024-06-11T02:01", "2024-06-11")
    local launch = launches.await_all(console, job, 1)[1]
    assert.same({ "ok", "schedule", "2024-06-10T18:00:00Z" }, { launch.state, launch.trigger, launch.slot })
    assert.same({ "2024-06-10", "20240610" }, { launch.params.bizDate, launch.params["system.biz.date"] })
    assert.not_matches("does not read", launches.log(console, launch.id))
    assert.equal("2024-06-10", console.editor:ok("POST", made.url .. "/run").params.bizDate)
    -- Or it could not resume what a killed slot had committed.
    local by_hand = launches.await(console, launches.start(console, job, { bizDate = "2024-06-10" }))
    assert.same(launch.params, by_hand.params)
  end)

  for missed, expected in pairs {
    all = { "2024-06-10 ok", "2024-06-11 ok", "2024-06-12 ok" },
    latest = { "2024-06-10 skipped missed 2", "2024-06-12 ok" },
    skip = { "2024-06-10 skipped missed 3" },
  } do
    it("deals with missed slots by the policy " .. missed, function()
      server.only_in_plain_run()
      schedule { missed = missed }
      move_to("2024-06-13T09:00", "2024-06-13")
      assert.same(expected, outcomes(#expected))
    end)
  end

  it("catches up a hundred slots at most, and lets no more wait", function()
    server.only_in_plain_run()
    launches.hold(console)
    schedule()
    move_to("2025-06-10T09:00", "2025-06-10")
    launches.await_work(console, console:sql("SELECT min(id) AS id FROM launches WHERE state <> 'skipped'")[1].id)
    move_to("2025-06-13T09:00", "2025-06-13")
    assert.same(
      { { reason = "missed", slots = 265 }, { reason = "backlog", slots = 2 } },
      console:sql "SELECT reason, slots FROM launches WHERE state = 'skipped' ORDER BY id"
    )
    assert.equal(100, console.viewer:ok("GET", "/api/launches?state=queued").total)
    console:sql "DELETE FROM launches WHERE state = 'queued'"
  end)

  it("skips a slot that finds the job busy, if it says so", function()
    server.only_in_plain_run()
    launches.hold(console)
    schedule { overlap = "skip" }
    launches.start(console, job, { bizDate = "2024-01-01" })
    move_to("2024-06-11T02:00", "2024-06-11")
    launches.let_go(console)
    assert.same({ "2024-01-01 ok", "2024-06-10 skipped overlap 1" }, outcomes(2))
  end)

  it("repeats no slot when the clock goes back, and is not silenced by one that was far ahead", function()
    server.only_in_plain_run()
    schedule { missed = "skip" }
    move_to("2024-06-11T02:00", "2024-06-11")
    move_to("2001-01-01T00:00", "2024-06-10")
    move_to("2024-06-11T02:00", "2024-06-11")
    move_to("2030-01-01T09:00", "2030-01-01")
    move_to("2024-06-11T09:00", "2024-06-11")
    move_to("2024-06-12T02:00", "2024-06-12")
    assert.same({ "2024-06-10 ok", "2024-06-11 skipped missed 2030", "2024-06-11 ok" }, outcomes(3))
  end)

  it("neither repeats nor loses a day when its hour is moved", function()
    server.only_in_plain_run()
    local function change(cron) return console.editor:ok("PUT", made.url, { cron = cron, zone = "Asia/Shanghai" }) end
    schedule()
    move_to("2024-06-11T02:30", "2024-06-11")
    assert.equal("2024-06-11T19:00:00Z", change("0 3 * * *").next_at)
    launches.set_clock(console, "2024-06-12T02:30+08:00")
    change "0 2 * * *"
    assert.same({ "2024-06-10 ok", "2024-06-11 ok" }, outcomes(2))
    change "0 1 * * *"
    assert.equal("backfill_empty", backfill("/api/backfills", { from = "2024-06-10", to = "2024-06-11" }).code)
  end)

  it("is paused when its job is archived", function()
    server.only_in_plain_run()
    schedule()
    console.admin:ok("PATCH", "/api/jobs/" .. job, { archived = true })
    assert.is_true(console.editor:ok("GET", made.url).paused)
    assert.equal("job_archived", console.editor:post(made.url .. "/resume").code)
    console.admin:ok("PATCH", "/api/jobs/" .. job, { archived = false })
  end)

  it("neither runs nor misses the slots of a pause", function()
    server.only_in_plain_run()
    assert.is_nil(console.editor:ok("POST", schedule().url .. "/pause").next_at)
    launches.set_clock(console, "2024-06-20T12:00+08:00")
    console.editor:ok("POST", made.url .. "/resume")
    move_to("2024-06-21T02:00", "2024-06-21")
    assert.same({ "2024-06-20 ok" }, outcomes(1))
  end)

  it("backfills business dates in order, stops at a failure, and leaves alone what has run", function()
    server.only_in_plain_run()
    schedule()
    local first = backfill("/api/backfills", { from = "2024-05-01", to = "2024-05-03" }).json
    assert.same({ "2024-05-01 ok", "2024-05-02 failed", "2024-05-03 cancelled" }, outcomes(3))
    assert.equal("failed", console.viewer:ok("GET", "/api/backfills/" .. first.id).state)
    assert.equal("backfill_empty", backfill("/api/backfills", { from = "2024-05-01", to = "2024-05-01" }).code)
    assert.equal("backfill_empty", backfill("/api/backfills", { from = "2024-06-10", to = "2024-06-12" }).code)
    assert.equal("backfill_too_long", backfill("/api/backfills", { from = "2020-01-01", to = "2024-01-01" }).code)
    assert.equal(
      2,
      backfill("/api/backfills", { from = "2024-05-01", to = "2024-05-03", on_failure = "continue" }).json.total
    )
    assert.same({ "2024-05-02 failed", "2024-05-03 ok" }, { unpack(outcomes(5), 4) })
    assert.is_true(
      backfill("/api/backfill-preview", { from = "2024-05-01", to = "2024-05-01", rerun = true }).json.slots[1].runs
    )
  end)

  it("leaves out of a backfill a date that was run by hand", function()
    server.only_in_plain_run()
    schedule()
    launches.await(console, launches.start(console, job, { bizDate = "2024-03-01" }))
    local slots = backfill("/api/backfill-preview", { from = "2024-03-01", to = "2024-03-02" }).json.slots
    assert.same({ "done", "new" }, { slots[1].standing, slots[2].standing })
  end)

  it("cancels a backfill as a whole", function()
    server.only_in_plain_run()
    launches.hold(console)
    schedule()
    local id = backfill("/api/backfills", { from = "2024-04-01", to = "2024-04-02" }).json.id
    launches.await_work(console, console.viewer:ok("GET", "/api/launches?backfill=" .. id).items[1].id)
    console.editor:ok("POST", ("/api/backfills/%d/cancel"):format(id))
    assert.same({ "2024-04-01 cancelled", "2024-04-02 cancelled" }, outcomes(2))
  end)

  it("is refused where it is wrong, or would double a run", function()
    server.only_in_plain_run()
    local function refusal(terms)
      local reply =
        console.admin:post("/api/schedules", tables.merge({ job = job, cron = "0 2 * * *", zone = "UTC" }, terms))
      return reply.code .. " " .. tostring(reply.json.error.field)
    end
    schedule()
    assert.equal("schedule_exists nil", refusal { cron = " 0  2 * * *", zone = "Asia/Shanghai" })
    assert.equal("cron_invalid cron", refusal { cron = "0 25 * * *" })
    assert.equal("zone_unknown zone", refusal { zone = "Asia/Beijing" })
    assert.equal("invalid params", refusal { params = { ["system.biz.date"] = "20240101" } })
    assert.equal(
      "invalid dates[0].format",
      refusal { dates = { { name = "d", offset = 0, unit = "days", format = "qq" } } }
    )
  end)
end)
