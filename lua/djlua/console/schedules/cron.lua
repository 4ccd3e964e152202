-- Reads the five fields of a cron expression, as crontab(5) has them.
local cron = {}

---@class djlua.Cron Each field is a sorted list.
---@field minutes integer[]
---@field hours integer[]
---@field days integer[] Of the month.
---@field months integer[]
---@field weekdays integer[] Sunday is 0.
---@field either_day boolean A day need match only one of `days` and `weekdays`.

local SHORTHANDS = {
  ["@hourly"] = "0 * * * *",
  ["@daily"] = "0 0 * * *",
  ["@midnight"] = "0 0 * * *",
  ["@weekly"] = "0 0 * * 0",
  ["@monthly"] = "0 0 1 * *",
  ["@yearly"] = "0 0 1 1 *",
  ["@annually"] = "0 0 1 1 *",
}

---@alias djlua.CronField { key: string, label: string, least: integer, most: integer, names: string? }

---@type djlua.CronField[]
local FIELDS = {
  { key = "minutes", label = "minute", least = 0, most = 59 },
  { key = "hours", label = "hour", least = 0, most = 23 },
  { key = "days", label = "day of the month", least = 1, most = 31 },
  { key = "months", label = "month", least = 1, most = 12, names = "jan feb mar apr may jun jul aug sep oct nov dec" },
  { key = "weekdays", label = "day of the week", least = 0, most = 7, names = "sun mon tue wed thu fri sat" },
}
local LONGEST_MONTHS = { 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }
local SUNDAY_AGAIN = 7

---@param field djlua.CronField
---@param text string
---@return integer?
local function value_of(field, text)
  local at = field.names and text:find "^%a%a%a$" and field.names:find(text, 1, true)
  local value = at and field.least + (at - 1) / 4 or text:find "^%d%d?$" and tonumber(text)
  return value and value >= field.least and value <= field.most and value or nil
end

---@param field djlua.CronField
---@param item string Such as `9-17/2`.
---@param chosen table<integer, true>
---@return string? problem
local function choose(field, item, chosen)
  local span, step = item:match "^(.*)/(%d%d?)$"
  span = span or item
  local from, to = span:match "^(%w+)%-(%w+)$"
  local first, last = value_of(field, from or span), value_of(field, to or span)
  if span == "*" then first = field.least end
  if span == "*" or step and not to then last = field.most end
  if not first or not last then
    return ('"%s" is no %s: give %d to %d, a range, a list or *'):format(item, field.label, field.least, field.most)
  end
  if field.most == SUNDAY_AGAIN and last == 0 and first > 0 then last = SUNDAY_AGAIN end
  if first > last then return ('the range "%s" runs backwards: write it as two ranges'):format(item) end
  local stride = tonumber(step) or 1
  if stride < 1 or stride > field.most then return ('the step in "%s" must be 1 to %d'):format(item, field.most) end
  for value = first, last, stride do
    chosen[field.most == SUNDAY_AGAIN and value % 7 or value] = true
  end
end

---@param field djlua.CronField
---@param text string
---@return integer[]?
---@return string? problem
local function read_field(field, text)
  local chosen, list = {}, {}
  for item in (text .. ","):gmatch "([^,]*)," do
    local problem = choose(field, item, chosen)
    if problem then return nil, problem end
  end
  for value = field.least, field.most do
    list[#list + 1] = chosen[value] and value or nil
  end
  return list
end

---@param parsed djlua.Cron
---@return boolean
local function ever_comes(parsed)
  for _, month in ipairs(parsed.months) do
    if parsed.days[1] <= LONGEST_MONTHS[month] then return true end
  end
  return parsed.either_day
end

---@param text string
---@return djlua.Cron?
---@return string? problem
function cron.parse(text)
  local words, parsed = {}, {}
  text = text:lower():match "^%s*(.-)%s*$"
  for word in (SHORTHANDS[text] or text):gmatch "%S+" do
    words[#words + 1] = word
  end
  if #words ~= #FIELDS then
    return nil, 'give five fields (minute, hour, day, month and weekday), as in "0 2 * * *", or one such as @daily'
  end
  for i, field in ipairs(FIELDS) do
    local list, problem = read_field(field, words[i])
    if not list then return nil, problem end
    parsed[field.key] = list
  end
  parsed.either_day = not words[3]:find "^%*" and not words[5]:find "^%*"
  if not ever_comes(parsed) then return nil, ("none of those months has a day %d"):format(parsed.days[1]) end
  return parsed
end

return cron
