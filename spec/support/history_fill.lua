-- Fills a history with made-up runs of the six-rule orders job, through the store that real runs use.
-- Each has reasons, samples, checks and a join. Some fail, are blocked or are run again, and some days have a surge.
local json = require "djlua.json"
local store = require "djlua.history.store"

local DAY, WAIT, RUNS_AT_A_TIME = 86400, 10, 500

-- A rule's name and field, the share of rows that it rejects, and its reasons, each with a shape.
-- stylua: ignore
local RULES = {
  { "required", "store_code", 0.001, { "missing", "" } },
  { "match", "order_no", 0.004, { "does not match", "AA9999", "does not match", "aa999999999999",
    "does not match", "AA-9999-9999", "missing", "" } },
  { "time", "sale_time", 0.003, { "not a time", "99/99/99 99:99:99", "not a time", "aaaa", "missing", "",
    "no such day", "9999-99-99 99:99:99", "not a time", "9999年99月", "not a time", "99999" } },
  { "phone", "mobile", 0.008, { "not a phone number", "9999999999", "not a phone number", "999-9999",
    "not a phone number", "A/A", "not a phone number", "999999999999", "missing", "",
    "not a phone number", "999****9999", "not a phone number", "+99 999", "not a phone number", "aaaa" } },
  { "money", "amount", 0.005, { "below the minimum of 0", "-999.99", "not a number", "aaaa", "missing", "",
    "not a number", "9.999,99" } },
  { "dedup", "order_no", 0.004, { "repeats an earlier row", "AA999999999999" } },
}
-- stylua: ignore
local ROW = {
  "order_no", "XF202611190042", "store_code", "S017", "pos_vendor", "云桥", "sale_time", "2026-11-19 10:41:07",
  "customer", "***", "mobile", "***********", "product", "无糖乌龙茶 500ml", "qty", "2", "amount", "12.50",
  "pay_type", "微信", "channel", "门店", "remark", "******",
}

local function samples_of(rule)
  local samples = {}
  for i = 1, 3 do
    local row = {}
    for at = 1, #ROW, 2 do
      row[#row + 1] = { name = ROW[at], value = ROW[at + 1], is_masked = ROW[at + 1]:find "^%*" and true or nil }
    end
    samples[i] = { field = rule[2], reason = rule[4][2 * i - 1] or rule[4][1], source = "orders.csv", row = row }
  end
  return json.encode(samples)
end

-- From 0 up to 1. It leaves math.random alone.
local function generator(seed)
  return function()
    seed = seed * 48271 % 2147483647
    return seed / 2147483647
  end
end

local function rule_of(rule, rows, factor, random)
  local rejected, reasons = math.ceil(rows * rule[3] * factor * (0.85 + 0.3 * random())), {}
  local left = rejected
  for i = 1, #rule[4], 2 do
    local part = i + 1 == #rule[4] and left or math.ceil(left * (0.4 + 0.1 * random()))
    if part > 0 then
      reasons[#reasons + 1] = { field = rule[2], reason = rule[4][i], shape = rule[4][i + 1], rows = part }
    end
    left = left - part
  end
  rule.samples = rule.samples or samples_of(rule)
  return {
    name = rule[1],
    level = "error",
    fields = { rule[2] },
    finds_repeats = rule[1] == "dedup",
    rejected = rejected,
    dirty = rejected,
    dropped = 0,
    changed = (rule[1] == "time" or rule[1] == "phone") and rows - rejected or 0,
    seconds = rows * 4e-8,
    diagnosis = factor > 1 and "about 96% have pos_vendor 云桥" or nil,
    reasons = reasons,
    samples = rule.samples,
  }
end

local function check_of(name, field, level, judged, offending, limit)
  local has_failed = offending > limit
  return {
    name = name,
    kind = name,
    level = level,
    fields = { field },
    status = has_failed and "failed" or "passed",
    judged = judged,
    offending = offending,
    value = tostring(offending),
    limit = tostring(limit),
    reason = has_failed and ("%d of %d rows offend, and the threshold is %d"):format(offending, judged, limit) or nil,
    seconds = judged * 1e-8,
  }
end

local function period_of(started, surging, is_blocked, random)
  local rows, rules, dirty = 40000 + math.floor(random() * 20000), {}, 0
  for i, rule in ipairs(RULES) do
    rules[i] = rule_of(rule, rows, i == surging and 25 or 1, random)
    dirty = dirty + rules[i].dirty
  end
  local clean = rows - dirty
  return {
    started = started,
    read = rows,
    added = 0,
    written = clean,
    dirty = dirty,
    dropped = 0,
    resumed = 0,
    rules = rules,
    checks = {
      check_of("not_null", "pay_type", "error", clean, is_blocked and 31 or 0, 0),
      check_of("null_ratio", "channel", "warn", clean, math.floor(random() * 1003), 1000),
    },
    joins = {
      {
        name = "join",
        type = "left",
        with = "门店.csv",
        left_rows = clean,
        left_matched = clean - math.floor(clean * (surging == 1 and 0.08 or 0.004 + 0.002 * random())),
        right_rows = 40,
        right_matched = 40,
        ambiguous = 0,
      },
    },
  }
end

-- `made` has the run's `job`, its `started`, and the time `of` its file.
local function put(db, made, status, surging, random)
  local source = os.date("!in/orders_%Y%m%d_%H%M%S.csv", made.of)
  local problem = status == "failed" and source .. ": cannot open: No such file or directory"
    or status == "blocked" and "the check not_null failed"
    or nil
  made.run = os.date("!%Y%m%dT%H%M%SZ", made.started) .. ("-%08x"):format(random() * 2 ^ 31)
  local id = store.put_run(db, nil, {
    run = made.run,
    job = made.job,
    command = "run",
    script = made.job .. ".json",
    params = json.encode { bizDate = os.date("!%Y-%m-%d", made.of - DAY) },
    host = "localhost",
    started = made.started,
    status = status,
    error = problem,
    warnings = "[]",
    seconds = 0.5 + random(),
  })
  store.put_steps(db, id, {
    {
      status = status,
      error = problem,
      tries = 1,
      seconds = 0.5,
      source = source,
      source_stamp = ("%016x"):format(made.of),
      target = "out/clean.csv",
      dirty_to = "out/dirty.csv",
      work = ("%032x"):format(made.of),
    },
  })
  if status ~= "failed" then
    store.put_period(db, id, 1, period_of(made.started, surging, status == "blocked", random))
  end
  made.status = status
  return made
end

-- Options: `runs` (10,000), `jobs` (20: a number, or a list of names), `days` (90), `now` (when they end) and `seed`.
-- Gives the runs, oldest first, each with its `run`, `job`, `started` and `status`.
return function(path, options)
  options = options or {}
  local count, days, now = options.runs or 10000, options.days or 90, options.now or os.time()
  local jobs, random, runs, to_redo = options.jobs or 20, generator(options.seed or 7), {}, {}
  local job_count = type(jobs) == "table" and #jobs or jobs
  local function add(db, i)
    local number = (i - 1) % job_count + 1
    local started, luck = math.floor(now - days * DAY * (count - i + 0.5) / count), random()
    local job = type(jobs) == "table" and jobs[number] or ("orders_%02d"):format(number)
    local made = { job = job, started = started, of = to_redo[job] or started }
    local status = to_redo[job] and "ok" or luck < 0.015 and "failed" or luck < 0.025 and "blocked" or "ok"
    local day = math.floor((now - started) / DAY) + 7 * (number - 1)
    to_redo[job] = status ~= "ok" and random() < 0.8 and started or nil
    runs[i] = put(db, made, status, day % 41 == 0 and (day + 2) % #RULES + 1, random)
  end
  for first = 1, count, RUNS_AT_A_TIME do
    store.change(path, WAIT, function(db)
      for i = first, math.min(first + RUNS_AT_A_TIME - 1, count) do
        add(db, i)
      end
    end)
  end
  return runs
end
