-- What the kinds of data source that are servers have in common.
local tables = require "djlua.tables"

local servers = {}

---@param host string
---@return string?
local function host_fault(host)
  if host:find "^[%w_][%w_.-]*$" or host:find "^[%x.]*:[%x.]*:[%x:.]*$" then return nil end
  return "must be a name or an address alone, with no port or login"
end

---@param port string
---@return string?
local function port_fault(port)
  return (tonumber(port) < 1 or tonumber(port) > 65535) and "must be from 1 to 65535" or nil
end

---@param host string
---@return string?
local function host_and_port_fault(host)
  local name, port = host:match "^(.*):(%d+)$"
  name = name or host
  local is_host = name:find "^[%w_][%w_.-]*$" or name:find "^%[[%x:.]+%]$"
  return not is_host and "must be such as host:9092, one to an item" or port and port_fault(port) or nil
end

---@param path string
---@return string?
function servers.absolute_fault(path) return not path:find "^/" and "must be a whole path, from /" or nil end

---@type djlua.FormOption
servers.HOST = { "host", "string", en = { "Host" }, zh = { "主机" }, required = true, fault = host_fault }

---@param usual integer
---@return djlua.FormOption
function servers.port(usual)
  return { "port", "integer", en = { "Port" }, zh = { "端口" }, default = tostring(usual), fault = port_fault }
end

---@param en string[]
---@param zh string[]
---@return djlua.FormOption
function servers.hosts(en, zh)
  return { "hosts", "strings", en = en, zh = zh, required = true, fault = host_and_port_fault }
end

---@type djlua.FormOption
servers.USER = { "user", "string", en = { "User" }, zh = { "用户名" } }

---@param name string
---@param en string[]
---@param zh string[]
---@return djlua.FormOption
function servers.secret(name, en, zh) return { name, "secret", en = en, zh = zh, harmless = true } end

servers.PASSWORD = servers.secret("password", { "Password" }, { "密码" })

---@param name string
---@param en string
---@param zh string
---@return djlua.FormOption # A path on the console's machine.
function servers.pem_file(name, en, zh)
  return {
    name,
    "string",
    en = { en, "A PEM file on the console's machine." },
    zh = { zh, "控制台所在机器上的 PEM 文件。" },
    advanced = true,
    fault = servers.absolute_fault,
  }
end

servers.AUTHORITIES = servers.pem_file("ssl_ca", "CA certificate", "CA 证书")

---@param en string What the names are of.
---@param zh string
---@return djlua.FormOption
function servers.prefix(en, zh)
  return {
    "prefix",
    "string",
    en = { "Name prefix", ("Jobs can use only the %s whose names start with this."):format(en) },
    zh = { "名称前缀", ("任务只能使用名称以此开头的%s。"):format(zh) },
    harmless = true,
  }
end

---@param settings table
---@param name string
---@return string?
function servers.prefix_fault(settings, name)
  local prefix = settings.prefix or ""
  return name:sub(1, #prefix) ~= prefix and ('must start with "%s"'):format(prefix) or nil
end

---@type djlua.FormOption
servers.WAIT = {
  "wait",
  "duration",
  en = { "Wait", "How long to try again after losing the server, or forever." },
  zh = { "等待时间", "与服务器断开后重试多久，也可填 forever。" },
  advanced = true,
}

---@param settings table With a host, and perhaps a port.
---@param usual_port integer
---@return string
function servers.host_and_port(settings, usual_port)
  return (settings.host:find ":" and "[%s]:%d" or "%s:%d"):format(settings.host, settings.port or usual_port)
end

---The settings that are options of the endpoint, under the same names.
---@param settings table
---@param ... string The others.
---@return table
function servers.all_but(settings, ...)
  local options = tables.merge(settings)
  for _, name in ipairs { ... } do
    options[name] = nil
  end
  return options
end

return servers
