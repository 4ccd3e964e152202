-- One caller of a console, over real HTTP. It keeps the cookie and the CSRF token of its session, as the app does.
local dkjson = require "dkjson"
local json = require "djlua.json"
local sandbox = require "spec.support.sandbox"

local Client = {}
Client.__index = Client

-- `token` makes it a program's; `headers` go with every request; `curl` has more of that program's arguments.
function Client.new(console, options)
  local self = setmetatable({ console = console, headers = {} }, Client)
  for key, value in pairs(options or {}) do
    self[key] = value
  end
  return self
end

local function parse(output)
  local head, text = output:gsub("^HTTP/1.1 100 [^\r]*\r\n\r\n", ""):match "^(HTTP/.-)\r\n\r\n(.*)"
  assert(head, output)
  local reply = { status = tonumber(head:match "^%S+ (%d+)"), headers = {}, text = text }
  for name, value in head:gmatch "\r\n([^:]+): ([^\r]*)" do
    reply.headers[name:lower()] = value
  end
  if reply.headers["content-type"] == "application/json" and text ~= "" then
    reply.json = assert(dkjson.decode(text), text) -- null is absent
    reply.code = reply.status >= 400 and reply.json.error.code or nil
  end
  return reply
end

-- A body that is a string goes as it is, and a table as JSON: for [] use json.array, or a list that dkjson decoded.
local function encode(body)
  if type(body) ~= "table" then return body end
  local function marked(value)
    local mark = type(value) == "table" and getmetatable(value)
    if rawequal(value, dkjson.null) then return json.null end
    if type(value) ~= "table" or mark and not mark.__jsontype then return value end
    local copy = {}
    for key, item in pairs(value) do
      copy[key] = marked(item)
    end
    return mark and mark.__jsontype == "array" and json.array(copy) or copy
  end
  return json.encode(marked(body))
end

-- Sends a request, and gives a function that waits for its reply. A header that is false is left out.
function Client:begin(method, path, body, headers)
  local all = {
    Authorization = self.token and "Bearer " .. self.token,
    Cookie = self.cookie,
    ["X-CSRF-Token"] = self.csrf_token,
    ["Content-Type"] = body and "application/json",
  }
  for name, value in pairs(self.headers) do
    all[name] = value
  end
  for name, value in pairs(headers or {}) do
    all[name] = value
  end
  local words = { "-q", "-sSig", "--path-as-is", "--noproxy", "*", "--max-time", 120, self.console.url .. path }
  local function add(...)
    for _, word in ipairs { ... } do
      words[#words + 1] = word
    end
  end
  if method == "HEAD" then
    add "-I"
  else
    add("-X", method)
  end
  add(unpack(self.curl or {}))
  for name, value in pairs(all) do
    add("-H", value and name .. ": " .. value or name .. ":")
  end
  local scratch = body and os.tmpname()
  if scratch then
    local file = assert(io.open(scratch, "wb"))
    assert(file:write(encode(body)))
    file:close()
    add("--data-binary", "@" .. scratch)
  end
  for i, word in ipairs(words) do
    words[i] = sandbox.quote(word)
  end
  local pipe = assert(io.popen("exec curl " .. table.concat(words, " ") .. " 2>&1"))
  return function()
    local output = pipe:read "*a"
    pipe:close()
    if scratch then os.remove(scratch) end
    local reply = parse(output)
    local cookie = reply.headers["set-cookie"]
    if cookie then
      self.cookie, self.csrf_token = cookie:match "^[^=]+=[^;]+", reply.json and reply.json.csrf_token
    end
    return reply
  end
end

-- Gives { status, headers, text, json, code }.
function Client:send(method, path, body, headers) return self:begin(method, path, body, headers)() end

for _, method in ipairs { "POST", "PUT", "PATCH", "DELETE" } do
  Client[method:lower()] = function(self, ...) return self:send(method, ...) end
end

function Client:get(path, headers) return self:send("GET", path, nil, headers) end

function Client:upload(path, bytes, method)
  return self:send(method or "POST", path, bytes, { ["Content-Type"] = "application/octet-stream" })
end

-- The JSON of a request that must succeed.
function Client:ok(method, path, body)
  local reply = self:send(method, path, body)
  if reply.status >= 300 then error(("%s %s gave %d: %s"):format(method, path, reply.status, reply.text), 2) end
  return reply.json
end

return Client
