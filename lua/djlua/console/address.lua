-- Where the console listens, and what its users call it.
local ffi = require "ffi"
local C = require "djlua.c"
local fault = require "djlua.fault"

local address = {}

local USUAL, LAST_PORT = "127.0.0.1:8080", 65535
local EVERYWHERE = { ["0.0.0.0"] = "127.0.0.1", ["[::]"] = "[::1]" }

---@param text string
---@return string? host With its brackets.
---@return string? rest
local function split(text)
  local host = text:match "^%[[%x:.]+%]" or text:match "^[%w._-]+"
  return host and host:lower(), host and text:sub(#host + 1)
end

---@param text string
---@return string url As a browser spells an origin.
---@return string host
local function read_url(text)
  local scheme, authority = text:lower():match "^(https?)://([^/]+)/?$"
  local host, port = split(authority or "")
  if not host or not (port == "" or assert(port):find "^:%d+$") then
    fault.misuse(nil, '--url must be like https://djlua.example.com, with no path, not "%s"', text)
  end
  if port == (scheme == "https" and ":443" or ":80") then port = "" end
  return ("%s://%s%s"):format(scheme, host, port), host --[[@as string]]
end

---@class djlua.ConsoleAddress
---@field socket integer
---@field is_loopback boolean
---@field own_url string
---@field url string
---@field hosts table<string, boolean>

---@param call djlua.Call
---@return djlua.ConsoleAddress
function address.listen(call)
  local wanted, hosts, url = call.listen or USUAL, { localhost = true }, nil
  local host, rest = split(wanted)
  local port = tonumber((rest or ""):match "^:(%d+)$" or "")
  if not host or not port or port > LAST_PORT then
    return fault.misuse(nil, '--listen must be HOST:PORT, such as %s, not "%s"', USUAL, wanted)
  end
  if call.url then
    local public_host
    url, public_host = read_url(call.url)
    hosts[public_host] = true
  end
  ---@type any, any
  local listener, problem = ffi.new "ConsoleListener", ffi.new "Error"
  if C.console_listen(host:match "^%[(.*)%]$" or host, port, listener, problem) ~= C.OK then
    fault.fail("cannot listen on %s: %s; choose another place with --listen", wanted, ffi.string(problem.message))
  end
  hosts[host] = true
  local own_url = ("%s://%s:%d"):format(call.tls_key and "https" or "http", EVERYWHERE[host] or host, listener.port)
  return {
    socket = listener.socket,
    is_loopback = listener.is_loopback,
    own_url = own_url,
    url = url or own_url,
    hosts = hosts,
  }
end

return address
