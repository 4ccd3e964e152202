-- The form of each type of alert channel. docs/alerts.md says what the options do.
local option = require "djlua.console.managing.option"
local servers = require "djlua.console.datasources.servers"
local tables = require "djlua.tables"

local types = { NAMES = { "dingtalk", "feishu", "wecom", "slack", "email", "webhook" } }

---@param declared djlua.FormOption
---@return djlua.FormOption
local function tuning(declared) return tables.merge(declared, { harmless = true, advanced = true }) end

---@type djlua.FormOption
local WEBHOOK = {
  "url",
  "secret",
  en = { "Webhook URL", "The address that the service gave. Only its host is shown again." },
  zh = { "Webhook 地址", "服务方提供的地址，保存后只显示其主机名。" },
}

---@type djlua.FormOption
local MENTION = {
  "mention",
  "strings",
  en = { "Mention", "all, or the ids of users. DingTalk and WeCom also take mobile numbers." },
  zh = { "提醒对象", "填 all 或用户 ID；钉钉和企业微信也可填手机号。" },
  harmless = true,
}

local SIGNING = servers.secret(
  "secret",
  { "Signing secret", "Each request is signed with it." },
  { "加签密钥", "用于为每个请求签名。" }
)

---@type table<string, djlua.FormOption[]>
local OWN = {
  dingtalk = { WEBHOOK, SIGNING, MENTION },
  feishu = { WEBHOOK, SIGNING, MENTION },
  wecom = { WEBHOOK, MENTION },
  slack = { WEBHOOK, MENTION },
  webhook = {
    WEBHOOK,
    SIGNING,
    servers.secret("token", { "Token", "Sent as a bearer token." }, { "令牌", "作为 Bearer 令牌发送。" }),
    tuning {
      "headers",
      "secret_text",
      en = { "Headers", "One to a line, as in X-Team: data. They are kept as secrets." },
      zh = { "请求头", "每行一个，如 X-Team: data。按机密保存。" },
    },
  },
  email = {
    {
      "url",
      "string",
      en = { "Mail server", "smtp://host:587 for STARTTLS, or smtps://host:465." },
      zh = { "邮件服务器", "STARTTLS 填 smtp://host:587，直接 TLS 填 smtps://host:465。" },
      required = true,
    },
    servers.USER,
    servers.PASSWORD,
    { "from", "string", en = { "From" }, zh = { "发件人" }, required = true, harmless = true },
    { "to", "strings", en = { "To" }, zh = { "收件人" }, required = true, harmless = true },
    {
      "ssl",
      "boolean",
      en = { "TLS", "Turn it off only for a relay that has none." },
      zh = { "TLS", "仅在中继服务器不支持 TLS 时关闭。" },
      default = "true",
      advanced = true,
    },
  },
}

---@type djlua.FormOption[]
local SHARED = {
  {
    "on",
    "strings",
    en = { "Events", "By default all of them." },
    zh = { "触发事件", "默认为全部事件。" },
    one_of = { "failed", "retries", "blocked", "check", "jump" },
    harmless = true,
  },
  {
    "zone",
    "string",
    en = { "Time zone", "Of the time in the message, such as Asia/Shanghai." },
    zh = { "时区", "消息中时间所用的时区，如 Asia/Shanghai。" },
    default = "UTC",
    harmless = true,
  },
  tuning {
    "every",
    "duration",
    en = { "Quiet time", "The same trouble is told once in this time. With 0 it is told each time." },
    zh = { "静默时间", "同一问题在此时间内只通知一次；填 0 则每次都通知。" },
    default = "15m",
  },
  tuning {
    "per_minute",
    "integer",
    en = { "Messages a minute", "At most. By default, what the service allows." },
    zh = { "每分钟上限", "默认采用服务方的限额。" },
  },
  tuning {
    "jump.times",
    "string",
    en = { "Jump: times", "The share of dirty rows must be over this many times the usual." },
    zh = { "激增：倍数", "脏数据占比须超过平时的多少倍。" },
    default = "2",
  },
  tuning {
    "jump.by",
    "string",
    en = { "Jump: by", "It must also be above the usual by this share of the rows." },
    zh = { "激增：增幅", "还须比平时高出的比例。" },
    default = "1%",
  },
  tuning {
    "jump.window",
    "duration",
    en = { "Jump: window", "The stretch of a stream that is judged together." },
    zh = { "激增：窗口", "流式任务每次评估的时间长度。" },
    default = "1m",
  },
  tuning { "retries", "integer", en = { "Retries" }, zh = { "重试次数" }, default = "4" },
  tuning {
    "backoff",
    "duration",
    en = { "First pause", "It doubles." },
    zh = { "首次重试间隔", "之后逐次加倍。" },
    default = "1s",
  },
  tuning { "timeout", "duration", en = { "Give up after" }, zh = { "放弃时限" }, default = "30s" },
  servers.AUTHORITIES,
}

---A secret can stay out of the console, in a variable or a file of its machine.
---@param secret djlua.FormOption
---@return djlua.FormOption[]
local function stand_ins(secret)
  local name, en, zh = secret[1], secret.en[1], secret.zh[1]
  local common = { harmless = secret.harmless, advanced = true }
  return {
    tables.merge(common, {
      name .. "_env",
      "string",
      en = { en .. " from a variable", "The variable's name, in the console's environment." },
      zh = { zh .. "（环境变量）", "控制台运行环境中的变量名。" },
      fault = function(variable) return not variable:find "^[%a_][%w_]*$" and "must name a variable" or nil end,
    }),
    tables.merge(common, {
      name .. "_file",
      "string",
      en = { en .. " from a file", "On the console's machine." },
      zh = { zh .. "（文件）", "位于控制台所在的机器上。" },
      fault = servers.absolute_fault,
    }),
  }
end

---@param name string One of NAMES.
---@return djlua.FormOption[]
function types.form(name)
  local list = tables.joined(OWN[name], SHARED)
  for _, declared in ipairs(OWN[name]) do
    if declared[2] == "secret" then list = tables.joined(list, stand_ins(declared)) end
  end
  return list
end

---@return table[] # As the API gives them.
function types.shown()
  local items = {}
  for i, name in ipairs(types.NAMES) do
    items[i] = { type = name, settings = option.shown(types.form(name)) }
  end
  return items
end

return types
