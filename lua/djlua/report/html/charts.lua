-- Charts in SVG. Widths are percentages and there is no viewBox, so that labels keep their size on a phone.
local figures = require "djlua.show.figures"
local listings = require "djlua.report.listings"
local markup = require "djlua.report.html.markup"
local wording = require "djlua.report.wording"

local h, each = markup.element, markup.each

local charts = {}

local MOST_SPARK_BARS, SPARK_HEIGHT, BAR_FILL = 62, 24, 0.72
local TOP, AXIS_HEIGHT, MOST_LABELS, MOST_SERIES, CROSS = 22, 22, 8, 4, "×"

-- For a chart of so many bars, the attributes that place each across it. A page may have ten thousand.
local placings = {} ---@type table<integer, string[]>

---@param fraction number
---@return string
local function percent(fraction) return ("%.2f%%"):format(fraction * 100) end

---@param class string
---@param place number The bar's number, from 1,
---@param count number and how many there are.
---@param top number
---@param height number
---@return djlua.Markup
local function bar(class, place, count, top, height)
  local across = placings[count] or {}
  placings[count] = across
  across[place] = across[place]
    or ('width="%.2f%%" x="%.2f%%"'):format(100 * BAR_FILL / count, 100 * (place - 0.5 - BAR_FILL / 2) / count)
  -- Only numbers and our own classes go into it.
  return markup.verbatim(
    ('<rect class="%s" height="%.1f" %s y="%.1f"></rect>'):format(class, height, across[place], top)
  )
end

---@param points table[] A trend.
---@param measure "share"|"rows"|"verdict"
---@param height number?
---@return djlua.Markup
function charts.spark(points, measure, height)
  local bars, full = listings.bars(points, measure, MOST_SPARK_BARS), height or SPARK_HEIGHT
  local shapes = each(bars, function(item, i)
    if not item.height then return nil end
    local is_verdict = measure == "verdict"
    local tall = is_verdict and (item.is_marked and full or full / 3) or math.max(1, item.height * full)
    return bar(item.is_marked and "marked" or is_verdict and "passed" or "plain", i, #bars, full - tall, tall)
  end)
  return h("svg.spark", { height = full, ["aria-hidden"] = "true", shapes })
end

---@param share number
---@return djlua.Markup
function charts.meter(share)
  return h("svg.meter", { ["aria-hidden"] = "true", h("rect", { width = percent(share), height = "100%" }) })
end

---@param most number
---@param parts integer About how many.
---@return number # 1, 2 or 5 times a power of ten.
local function round_step(most, parts)
  local power = 10 ^ math.floor(math.log10(most / parts))
  for _, factor in ipairs { 1, 2, 5 } do
    if factor * power * parts >= most then return factor * power end
  end
  return 10 * power
end

---@param count number
---@return string
local function short_count(count)
  for _, unit in ipairs { { 1e9, "B" }, { 1e6, "M" }, { 1e3, "k" } } do
    if count >= unit[1] then return ("%g%s"):format(count / unit[1], unit[2]) end
  end
  return ("%g"):format(count)
end

---@class djlua.Chart
---@field label string For those who cannot see it.
---@field height number Of the plot.
---@field lines integer About how many of the grid.
---@field least number That the scale reaches.
---@field spell fun(value: number): string
---@field stack fun(day: table, index: integer): { class: string, value: number }[]
---@field hint fun(day: table): string
---@field flag fun(day: table): string? Written above its bar.

---@param days table[]
---@param base number
---@return table
local function day_labels(days, base)
  local every = math.ceil(#days / MOST_LABELS)
  return each(days, function(day, i)
    local place = (#days - i) / every
    if place % 1 ~= 0 then return nil end
    local x = percent((i - 0.5) / #days)
    return h(place % 2 == 0 and "text.day" or "text.day.minor", { x = x, y = base + 16, day.day:sub(6) })
  end)
end

---@param words string
---@param place integer
---@param count integer
---@param top number
---@return djlua.Markup
local function flag_above(words, place, count, top)
  local is_at_end = words ~= CROSS and place > 0.9 * count
  local x = percent((is_at_end and place or place - 0.5) / count)
  local class = words == CROSS and ".cross" or is_at_end and ".end" or ""
  return h("text.flag" .. class, { x = x, y = ("%.1f"):format(top - 6), words })
end

---@param days table[]
---@param chart djlua.Chart
---@return djlua.Markup
local function draw(days, chart)
  local stacks, most, base = each(days, chart.stack), chart.least, TOP + chart.height
  for _, stack in ipairs(stacks) do
    local sum = 0
    for _, part in ipairs(stack) do
      sum = sum + part.value
    end
    most = math.max(most, sum)
  end
  local step, grid = round_step(most, chart.lines), {}
  local steps = math.ceil(most / step - 1e-9)
  for i = 0, steps do
    local y = math.floor(base - i / steps * chart.height) + 0.5
    grid[#grid + 1] = h(i == 0 and "line.base" or "line", { x1 = 0, x2 = "100%", y1 = y, y2 = y })
    grid[#grid + 1] = h("text.scale", { x = -8, y = y + 4, chart.spell(i * step) })
  end
  local columns = each(days, function(day, i)
    local top, flag = base, chart.flag(day)
    local bars = each(stacks[i], function(part)
      local tall = part.value / (steps * step) * chart.height
      top = top - tall
      return tall > 0 and bar(part.class, i, #days, top, tall)
    end)
    return h(day.is_reported and "g" or "g.earlier", {
      h("title", chart.hint(day)),
      h("rect.reach", { x = percent((i - 1) / #days), width = percent(1 / #days), y = TOP, height = chart.height }),
      bars,
      flag and flag_above(flag, i, #days, top),
    })
  end)
  return h(
    "svg.chart",
    { height = base + AXIS_HEIGHT, role = "img", ["aria-label"] = chart.label, grid, columns, day_labels(days, base) }
  )
end

---@param day table
---@return string
local function hint(day)
  if day.rows == 0 then return day.day .. ": no rows" end
  local share = figures.share(day.dirty, day.rows)
  return ("%s: %s, %s rejected (%s)"):format(day.day, figures.of(day.rows, "row"), figures.count(day.dirty), share)
end

---@param model djlua.ReportModel
---@return { class: string, name: string, rule: table }[] # The largest with news is first, and has its colour.
local function series_of(model)
  local rules, series = {}, {}
  for _, rule in ipairs(model.rules) do
    if rule.dirty > 0 then table.insert(rules, rule.news and not (rules[1] or {}).news and 1 or #rules + 1, rule) end
  end
  for i = 1, math.min(#rules, MOST_SERIES) do
    local rule, place = rules[i], wording.place(model, rules[i])
    series[i] = {
      class = i == 1 and rule.news and "marked" or "series" .. i,
      name = (place and place .. ": " or "") .. wording.rule(rule),
      rule = rule,
    }
  end
  return series
end

---@param class string
---@param name string
---@return djlua.Markup
local function key(class, name)
  local swatch = h("svg.key", h("rect." .. class, { width = 10, height = 10 }))
  return h("li", { swatch, name })
end

---@param model djlua.ReportModel
---@return djlua.Markup
function charts.rejects(model)
  local series, worst, has_others = series_of(model), listings.worst_day(model), false
  local peak = worst and worst.day:sub(6) .. ": " .. figures.share(worst.dirty, worst.rows)
  local chart = draw(model.days, {
    label = "The share of rows rejected on each day" .. (worst and ". The highest is " .. hint(worst) or ""),
    height = 150,
    lines = 4,
    least = 0.0001,
    spell = function(value) return ("%g%%"):format(value * 100) end,
    hint = hint,
    flag = function(day) return day == worst and peak or nil end,
    stack = function(day, index)
      local rest, whole = day.dirty, math.max(day.rows, 1)
      local parts = each(series, function(one)
        local count = math.min(rest, one.rule.trend[index].count)
        rest = rest - count
        return { class = one.class, value = count / whole }
      end)
      parts[#parts + 1], has_others = { class = "plain", value = rest / whole }, has_others or rest > 0
      return parts
    end,
  })
  local faded = not model.days[1].is_reported and h("span.soft", "earlier days are faded")
  local heading = h("h3", { "Share of rows rejected ", faded })
  local keys = each(series, function(one) return key(one.class, one.name) end)
  local legend = h("ul.legend", { keys, has_others and key("plain", "other rules") })
  return h("figure", { h("figcaption", { heading, legend }), chart })
end

---@param model djlua.ReportModel
---@return djlua.Markup
function charts.volume(model)
  local chart = draw(model.days, {
    label = "The rows of each day",
    height = 70,
    lines = 2,
    least = 2,
    spell = short_count,
    hint = hint,
    flag = function(day) return day.troubled_runs > 0 and CROSS or nil end,
    stack = function(day) return { { class = "volume", value = day.rows } } end,
  })
  local legend = model.troubled_runs[1]
    and h("ul.legend", h("li", { h("b.cross", CROSS), "a run failed or was blocked" }))
  return h("figure", { h("figcaption", { h("h3", "Rows"), legend }), chart })
end

return charts
