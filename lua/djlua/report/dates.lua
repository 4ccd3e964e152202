-- Dates in names, by which orders_20261201.csv and orders_20261202.csv are two days of one source.
local dates = {}

local YEAR = "%f[%d]20%d%d"
-- Each captures a month and a day.
local OF_A_DAY = {
  YEAR .. "(%d%d)(%d%d)%d*",
  YEAR .. "[-_./](%d%d?)[-_./](%d%d?)%f[%D]",
  YEAR .. "年(%d%d?)月(%d%d?)日",
  YEAR .. "/month=(%d%d?)/day=(%d%d?)%f[%D]",
}
local YEAR_LAST = "%f[%d](%d%d?)[-_.](%d%d?)[-_.]20%d%d%f[%D]"
local OF_A_MONTH = { YEAR .. "[-_/]?(%d%d)%f[%D]", YEAR .. "年(%d%d?)月" }
local BEFORE_A_YEAR = #"_31-12-" -- the most that a pattern looks at
local MARK = "\0"
local CLOCKS = { "%z[-_T ]%d%d[-_:.]?%d%d[-_:.]?%d%dZ?%f[%D]", "%z[-_T ]%d%d[-_:.]?%d%d%f[%D]", "%zT%d%d%f[%D]" }

---@param month string
---@param day string?
---@return string?
local function mark(month, day)
  local m, d = tonumber(month), tonumber(day or 1)
  return m >= 1 and m <= 12 and d >= 1 and d <= 31 and MARK or nil
end

---Far quicker than the patterns, which a report would else try on each of many thousand names.
---@param name string
---@return boolean
local function may_have_year(name) return name:find("20", 1, true) ~= nil end

---@param name string
---@return string
local function mark_days(name)
  for _, pattern in ipairs(OF_A_DAY) do
    if not may_have_year(name) then return name end
    name = name:gsub(pattern, mark)
  end
  return (name:gsub(YEAR_LAST, function(a, b) return mark(a, b) or mark(b, a) end))
end

---@param name string
---@return boolean
function dates.names_a_day(name) return mark_days(name) ~= name end

---@param name string
---@return string
local function blank(name)
  name = mark_days(name)
  for _, pattern in ipairs(OF_A_MONTH) do
    if may_have_year(name) then name = name:gsub(pattern, mark) end
  end
  if not name:find(MARK, 1, true) then return name end
  for _, pattern in ipairs(CLOCKS) do
    if name:find "%d" then name = name:gsub(pattern, MARK) end
  end
  return (name:gsub("%z", "*"))
end

-- Many runs' sources end alike.
local blanked, blanked_count, MOST_BLANKED = {}, 0, 20000

---With a * for each date or month, and any time of day after it.
---@param name string
---@return string
function dates.blank(name)
  local start = name:find("20", 1, true)
  if not start then return name end
  start = math.max(start - BEFORE_A_YEAR, 1) -- a pattern is tried at each byte, so it is spared the folders
  local ending = name:sub(start)
  if not blanked[ending] then
    if blanked_count == MOST_BLANKED then
      blanked, blanked_count = {}, 0
    end
    blanked[ending], blanked_count = blank(ending), blanked_count + 1
  end
  return name:sub(1, start - 1) .. blanked[ending]
end

return dates
