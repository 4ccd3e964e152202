-- The sentences of findings. Each is a code and its values, from which a program can word it in another language.
-- docs/reports.md lists them: a code keeps its meaning and its values.
local figures = require "djlua.show.figures"
local json = require "djlua.json"
local tables = require "djlua.tables"
local wording = require "djlua.report.wording"

local phrases = {}

---@class djlua.Phrase
---@field code string
---@field [string] any

---@param phrase djlua.Phrase With `rows`, and what they are out `of`.
---@return string
local function amount(phrase)
  return ("%s (%s)"):format(figures.of(phrase.rows, "row"), figures.share(phrase.rows, phrase.of))
end

---@param phrase djlua.Phrase
---@return string
local function cause(phrase)
  return ({ new = " for a new reason", rare = " for a reason that was rare" })[phrase.reason] or ""
end

---@param days integer
---@return string
local function before(days) return days == 1 and "the day before" or ("the %d days before"):format(days) end

---@param factor number
---@return string
local function times(factor) return factor < 9.95 and ("%.1f"):format(factor) or figures.count(factor + 0.5) end

---@param verb string
---@return fun(phrase: djlua.Phrase): string
local function of_rule(verb)
  return function(p) return ("The rule %s %s %s%s"):format(wording.rule(p.rule), verb, amount(p), cause(p)) end
end

---@param one string
---@param many string
---@return fun(phrase: djlua.Phrase): string
local function of_runs(one, many)
  return function(p)
    local runs = p.runs == 1 and "A run " .. one or figures.of(p.runs, "run") .. " " .. many
    return runs .. ", and no rerun has succeeded"
  end
end

---@type table<string, fun(phrase: djlua.Phrase): string>
local ENGLISH = {
  rule_rejected = of_rule "rejected",
  rule_warned = of_rule "warned of",
  unreadable = function(p) return amount(p) .. " could not be read" .. cause(p) end,
  target_refused = function(p) return "The target refused " .. amount(p) .. cause(p) end,
  unmatched = function(p) return amount(p) .. " found no match in " .. p.with end,
  check_failed = function(p) return ("The check %s failed"):format(wording.rule(p.rule)) end,
  check_blocked = function(p) return ("The check %s failed, and blocked the run"):format(wording.rule(p.rule)) end,
  runs_failed = of_runs("failed", "failed"),
  runs_blocked = of_runs("was blocked", "were blocked"),
  runs_killed = of_runs("was killed", "were killed"),
  fewer_rows = function(p) return figures.of(p.rows, "row") .. " came, far fewer than usual" end,
  more_rows = function(p) return figures.of(p.rows, "row") .. " came, far more than usual" end,
  did_not_run = function() return "The job did not run" end,

  none_before = function(p) return ("There were none on %s."):format(before(p.days)) end,
  rare_before = function(p) return ("There were none on most of %s."):format(before(p.days)) end,
  times_usual = function(p)
    return ("That is %s times the usual %s of %s."):format(times(p.times), wording.share(p.usual), before(p.days))
  end,
  began = function(p) return ("It began on %s."):format(p.day) end,
  was_over = function(p) return ("It was over by %s."):format(p.day) end,
  blocked_runs = function(p)
    local runs = p.runs == 1 and "The run was" or figures.of(p.runs, "run") .. " were"
    return runs .. " blocked, and no rerun has succeeded."
  end,
  check_found = function(p)
    return p.text and wording.sentence(p.text) or ("It found %s, and its limit is %s."):format(p.value, p.limit)
  end,
  failed_before = function(p)
    return ("It failed in %s of the %s before."):format(p.failed > 0 and p.failed or "none", figures.of(p.runs, "run"))
  end,
  rows_kept = function(p) return ("The rows are in %s."):format(p.place) end,
  error = function(p) return p.text end,
  last_error = function(p) return "The last: " .. p.text end,
  usual_rows = function(p)
    return ("Each day of the week before had %s to %s."):format(figures.count(p.least), figures.count(p.most))
  end,
  ran_daily = function(p) return ("It ran on each of the %d days before %s."):format(p.days, p.day) end,
}

---@return string[]
function phrases.codes() return tables.names(ENGLISH) end

---@param item { name: string, fields: string[], route: string? } A rule or a check.
---@return table # As a phrase names it.
function phrases.rule(item)
  local fields = json.array { unpack(item.fields) }
  return { name = item.name, route = item.route, fields = fields }
end

---@param finding djlua.ReportFinding Gains its `title` and `notes`.
function phrases.word(finding)
  finding.title, finding.notes = ENGLISH[finding.title_phrase.code](finding.title_phrase), json.array {}
  for i, phrase in ipairs(json.array(finding.note_phrases)) do
    finding.notes[i] = ENGLISH[phrase.code](phrase)
  end
end

return phrases
