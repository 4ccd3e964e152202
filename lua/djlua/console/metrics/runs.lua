-- How each job in the history stands. All are gauges, since the history is pruned.
local past = require "djlua.console.watch.past"

local ENDINGS, LEDGER = { "ok", "blocked", "failed", "killed" }, { "read", "added", "written", "dirty", "dropped" }

---@class djlua.JobGauge
---@field [1] string Its name.
---@field [2] string
---@field [3] fun(job: djlua.Standing, sample: fun(value: number?, labels: table?))

---@type djlua.JobGauge[]
local GAUGES = {
  { "djlua_job_running", "The job's runs that are under way.", function(job, sample) sample(job.running) end },
  {
    "djlua_job_last_run_status",
    "1 for the way that the job's last run ended, and 0 for the others.",
    function(job, sample)
      for _, status in ipairs(job.last and ENDINGS or {}) do
        sample(job.last.status == status and 1 or 0, { status = status })
      end
    end,
  },
  {
    "djlua_job_last_run_timestamp_seconds",
    "When the job's last run ended.",
    function(job, sample) sample(job.last and job.last.started + job.last.seconds) end,
  },
  {
    "djlua_job_last_run_duration_seconds",
    "How long the job's last run took.",
    function(job, sample) sample(job.last and job.last.seconds) end,
  },
  {
    "djlua_job_last_run_rows",
    "The ledger of the job's last run: read + added = written + dirty + dropped.",
    function(job, sample)
      for _, kind in ipairs(job.last and LEDGER or {}) do
        sample(job.last[kind], { kind = kind })
      end
    end,
  },
  {
    "djlua_job_last_success_timestamp_seconds",
    "When the job's last successful run ended.",
    function(job, sample) sample(job.succeeded) end,
  },
}

---@param out djlua.Exposition
return function(out)
  local is_read, jobs = pcall(past.read, require "djlua.history.standings")
  out:family("djlua_history_readable", "gauge", "0 if the history is damaged or of a later version.")
  out:sample("djlua_history_readable", nil, is_read and 1 or 0)
  for _, gauge in ipairs(GAUGES) do
    out:family(gauge[1], "gauge", gauge[2])
    for _, job in ipairs(is_read and jobs or {}) do
      gauge[3](job, function(value, labels)
        labels = labels or {}
        labels.job_name = job.name -- Prometheus keeps `job` for what it scrapes
        if value then out:sample(gauge[1], labels, value) end
      end)
    end
  end
end
