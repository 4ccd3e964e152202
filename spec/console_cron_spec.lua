local Plan = require "djlua.console.schedules.plan"
local Timetable = require "djlua.console.schedules.timetable"
local cron = require "djlua.console.schedules.cron"
local json = require "djlua.std.json"
local server = require "spec.support.server"
local time = require "djlua.std.time"

local function plan_of(expression, zone, dates)
  return Plan.new { cron = expression, zone = zone, dates = dates or { Plan.BUSINESS_DATE }, params = {} }
end

-- Each as its local time and its bizDate.
local function slots(expression, zone, after, count)
  local plan, found = plan_of(expression, zone), {}
  for slot in plan.timetable:after(time(after):epoch()) do
    found[#found + 1] = time.from_epoch(slot.at, zone):format "yyyy-MM-dd HH:mmXXX " .. plan:params_of(slot).bizDate
    if #found == count then break end
  end
  return found
end

describe("cron", function()
  it("agrees with a reference that watches the clocks, around their changes", function()
    local cases = json.decode(server.run "python3 -B spec/support/cron_reference.py 7 8")
    local total = 0
    for _, case in ipairs(cases) do
      local parsed, problem = cron.parse(case.cron)
      local found = {}
      assert(parsed or problem:find "none of those months", problem)
      for slot in parsed and Timetable.new(parsed, case.zone):after(case.after) or function() end do
        if slot.at > case["until"] then break end
        found[#found + 1] = ("%d %d"):format(slot.at, slot.wall)
      end
      assert.equal(table.concat(case.slots, "\n"), table.concat(found, "\n"), case.cron .. " in " .. case.zone)
      total = total + #found
    end
    assert.is_true(total > 5000)
  end)

  it("runs a daily time that is skipped at the jump, and one that is repeated once", function()
    assert.same(
      { "2024-03-09 02:30-05:00 2024-03-08", "2024-03-10 03:00-04:00 2024-03-09", "2024-03-11 02:30-04:00 2024-03-10" },
      slots("30 2 * * *", "America/New_York", "2024-03-09T00:00Z", 3)
    )
    assert.same(
      { "2024-11-03 01:30-04:00 2024-11-02", "2024-11-04 01:30-05:00 2024-11-03" },
      slots("30 1 * * *", "America/New_York", "2024-11-03T00:00Z", 2)
    )
  end)

  it("keeps the business date of a slot that a jump carries into another day", function()
    assert.same(
      { "2024-03-31 00:00-01:00 2024-03-29", "2024-03-31 23:30-01:00 2024-03-30" },
      slots("30 23 * * *", "America/Nuuk", "2024-03-30T12:00Z", 2)
    )
    assert.same(
      { "2011-12-31 00:00+14:00 2011-12-29", "2011-12-31 00:00+14:00 2011-12-30" },
      slots("@daily", "Pacific/Apia", "2011-12-29T12:00Z", 2)
    )
  end)

  it("finds a day that is years away", function()
    assert.same({ "2104-02-29 00:00Z 2104-02-28" }, slots("0 0 29 feb *", "UTC", "2096-03-01T00:00Z", 1))
    assert.same({ "2032-02-29 00:00Z 2032-02-28" }, slots("0 0 29 2 */7", "UTC", "2005-01-01T00:00Z", 1))
  end)

  it("reads the shorthands, and a week that ends on Sunday", function()
    assert.same(cron.parse "0 0 * * 7", cron.parse " @WEEKLY ")
    assert.same(cron.parse "0 0 1 jan *", cron.parse "@yearly")
    assert.same({ 0, 5, 6 }, cron.parse("0 0 * * fri-sun").weekdays)
  end)

  it("says what is wrong", function()
    for text, expected in pairs {
      ["0 0 2 * * ?"] = "give five fields",
      ["@reboot"] = "give five fields",
      ["60 * * * *"] = '"60" is no minute',
      ["0 2, * * *"] = '"" is no hour',
      ["0 0 L * *"] = '"l" is no day of the month',
      ["0 0 * mon *"] = '"mon" is no month',
      ["0 22-2 * * *"] = "runs backwards",
      ["*/0 * * * *"] = "must be 1 to 59",
      ["*/90 * * * *"] = "must be 1 to 59",
      ["0 0 30 2 *"] = "none of those months has a day 30",
    } do
      assert.matches(expected, select(2, cron.parse(text)), 1, true)
    end
  end)
end)

describe("a slot's parameters", function()
  it("follow the schedule's calendar, and the system's dates agree", function()
    local plan = plan_of("0 2 * * *", "Asia/Shanghai", {
      { name = "bizDate", offset = -2, unit = "days", format = "yyyy/MM/dd" },
      { name = "month", offset = -1, unit = "months", format = "yyyyMM" },
      { name = "hour", offset = -3, unit = "hours", format = "yyyy-MM-dd HHXXX" },
    })
    assert.same({
      bizDate = "2024/03/29",
      month = "202402",
      hour = "2024-03-30 23+08:00",
      ["system.biz.date"] = "20240329",
      ["system.biz.curdate"] = "20240331",
      ["system.datetime"] = "20240331020000",
    }, (plan:params_of(plan.timetable:after(time("2024-03-30T17:00Z"):epoch())())))
  end)

  it("lead back from business dates to their slots", function()
    local function days(plan, first, last)
      local found = plan:slots_for_dates(first, last, 100)
      return #found, os.date("!%F %R", found[1].wall), os.date("!%F %R", found[#found].wall)
    end
    local function by(offset, unit) return { { name = "bizDate", offset = offset, unit = unit, format = "yyyy" } } end
    assert.same(
      { 3, "2024-02-29 02:00", "2024-03-02 02:00" },
      { days(plan_of("0 2 * * *", "UTC"), "2024-02-28", "2024-03-01") }
    )
    assert.same(
      { 2, "2024-02-01 00:00", "2024-03-01 00:00" },
      { days(plan_of("@monthly", "UTC", by(-1, "months")), "2024-01-01", "2024-02-29") }
    )
    assert.same(
      { 25, "2024-11-03 01:00", "2024-11-04 00:00" },
      { days(plan_of("@hourly", "America/New_York", by(-1, "hours")), "2024-11-03", "2024-11-03") }
    )
  end)
end)
