-- What a diagnosis may quote. A summary ends up in logs and mail, so any doubt keeps a value out.
local shape = require "djlua.shape"

local privacy = {}

local MOST_DISTINCT, MOST_DIGITS, LONGEST = 5000, 6, 60

local PERSONAL_WORDS = " phone mobile tel email mail customer cust client user username uid member account card buyer "
  .. "patient employee staff cashier person contact address addr street ip ssn passport birth birthday dob password "
  .. "token secret surname firstname lastname fullname nickname openid "
local PERSONAL_CHINESE =
  "电话 手机 姓名 昵称 身份证 证件 邮箱 地址 住址 客户 用户 会员 顾客 买家 账号 帐号 卡号 对方 员 人 生日 密码"
local CLASSES = "type kind level tier status segment 类型 等级 状态"

---@param name string Of a field.
---@return string # In lower case, with a blank on either side of each word.
function privacy.words_of(name)
  return " " .. name:gsub("(%l)(%u)", "%1 %2"):lower():gsub("[%p%d%s]+", " "):gsub("^ ", ""):gsub(" $", "") .. " "
end

---@param word string
---@return boolean # Whether it is one of those, or its plural, or its id.
local function is_personal_word(word)
  local function is_listed(stem) return stem and PERSONAL_WORDS:find(" " .. stem .. " ", 1, true) ~= nil or false end
  return is_listed(word) or is_listed(word:match "^(.+)s$") or is_listed(word:match "^(.+)id$")
end

---@param words string
---@return boolean
local function names_a_class(words)
  for class in CLASSES:gmatch "%S+" do
    if words:sub(-#class - 1, -2) == class then return true end
  end
  return false
end

---Whether a field's name says that it is about a person. A class of people, as in customer_type, is not.
---@param name string
---@return boolean
function privacy.names_a_person(name)
  local words = privacy.words_of(name)
  local is_personal = false
  for word in words:gmatch "%S+" do
    is_personal = is_personal or is_personal_word(word)
  end
  for word in (words:find "[\128-\255]" and PERSONAL_CHINESE or ""):gmatch "%S+" do
    is_personal = is_personal or words:find(word, 1, true) ~= nil
  end
  is_personal = is_personal or words == " name " or words == " id " or words:find " [fl]%a+ name $" ~= nil
  return is_personal and not names_a_class(words)
end

---Chao's estimate of the distinct values in all rows, from how many a sample has once and twice.
---@param values any The sample's TraitGroups.
---@param is_whole boolean The sample is every row.
---@return number
local function estimate_distinct(values, is_whole)
  local distinct, once, twice = values.count, 0, 0
  for i = 0, distinct - 1 do
    local count = values.items[i].count
    once, twice = once + (count == 1 and 1 or 0), twice + (count == 2 and 1 or 0)
  end
  return is_whole and distinct or distinct + once * (once - 1) / (2 * (twice + 1))
end

---Whether a field has few values, each shared by many rows.
---@param name string
---@param values any Its TraitGroups in a sample.
---@param sampled integer
---@param rows number In all.
---@return boolean
function privacy.allows_field(name, values, sampled, rows)
  return estimate_distinct(values, sampled >= rows) <= math.min(MOST_DISTINCT, rows / 2)
    and not privacy.names_a_person(name)
end

---Not what could be a phone number, an id, an e-mail or IP address, or free text.
---@param value string
---@return boolean
function privacy.allows_value(value)
  local look = shape.of(value)
  if #value > LONGEST or look:find "[@?]" or look:find "…" or look:find "9%.9+%.9+%.9" then return false end
  return look:find "^9999([-/])99?%199?$" ~= nil or select(2, look:gsub("９", "9"):gsub("9", "")) <= MOST_DIGITS
end

return privacy
