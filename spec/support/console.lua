-- A running `djlua serve` with a home of its own, and a client for each role: admin, editor, viewer and stranger.
-- It checks every reply against its type, and a failure's reply says why.
local C = require "djlua.c"
local Client = require "spec.support.console_client"
local Sqlite = require "djlua.sqlite"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local console = { PASSWORD = "correct horse battery" }

local Console = { PASSWORD = console.PASSWORD }

-- The users are made when first asked for, since each password takes a while.
local function find(self, key)
  if key == "admin" then
    local admin = self:client()
    admin:ok("POST", "/api/setup", { token = self.setup_token, name = "admin", password = console.PASSWORD })
    self.admin = admin
  elseif key == "editor" or key == "viewer" then
    self[key] = self:add_user(key, key)
  else
    return Console[key]
  end
  return rawget(self, key)
end

local function launch(self)
  local words = { "env", "-C", self.folder, "DJLUA_HOME=" .. self.home, "DJLUA_CHECK_REPLIES=1" }
  for name, value in pairs(self.options.env or {}) do
    words[#words + 1] = name .. "=" .. value
  end
  for _, word in ipairs { sandbox.PROGRAM, "serve", "--listen", "127.0.0.1:0", unpack(self.options.args or {}) } do
    words[#words + 1] = word
  end
  for i, word in ipairs(words) do
    words[i] = sandbox.quote(word)
  end
  local seen = #self:log()
  self.process:start(table.concat(words, " "))
  self.url = server.await(
    "the console",
    function()
      return self:log():match("Listening on (%S+)[^\n]*\n", seen + 1)
        or assert(not self.process:status(), self:log()) and nil
    end
  )
  self.port, self.pid = tonumber(self.url:match "%d+$"), self.process.pid
  self.setup_token = self:log():match("/setup#(%x+)", seen + 1)
end

local function open(self, options)
  for key in pairs(self) do
    self[key] = nil
  end
  self.options, self.process = options or {}, server.new_without_port()
  self.folder, self.home = self.process.folder .. "/work", self.process.folder .. "/home"
  server.run("mkdir " .. sandbox.quote(self.folder))
  self.stranger = self:client()
  if self.options.prepare then self.options.prepare(self) end
  launch(self)
  return self
end

local function new() return setmetatable({}, { __index = find }) end

-- Options: `env`, `args` for the command, and `prepare(console)`, which is called before it starts. Remove it after.
function console.start(options) return open(new(), options) end

local function hooked(before, after, options)
  local busted, self = require "busted", new()
  busted[before](function() open(self, options) end)
  busted[after](function() self:remove() end)
  return self
end

-- Call these inside `describe`.
function console.per_file(options) return hooked("lazy_setup", "lazy_teardown", options) end

function console.per_test(options) return hooked("before_each", "after_each", options) end

function Console:client(options) return Client.new(self, options) end

function Console:log_in(name, password)
  local client = self:client()
  client:ok("POST", "/api/session", { name = name, password = password or console.PASSWORD })
  return client
end

-- Gives a client that is logged in as the new user, with its `id`.
function Console:add_user(name, role)
  local user = self.admin:ok("POST", "/api/users", { name = name, role = role, password = console.PASSWORD })
  local client = self:log_in(name)
  client.id = user.id
  return client
end

-- Runs one statement on console.db, and gives its rows.
function Console:sql(sql, ...)
  local db = Sqlite.open(self.home .. "/console/console.db", { writes = true, wait = 30 })
  local rows = db:all(sql, ...)
  db:close()
  return rows
end

-- Sends these very bytes. Gives a function that waits for all that comes back. See console_wire.py.
function Console:begin_wire(bytes, manner)
  local path = os.tmpname()
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  file:close()
  local script = sandbox.quote(sandbox.ROOT .. "/spec/support/console_wire.py")
  local pipe =
    assert(io.popen(("python3 -S %s %d %s <%s 2>&1 && echo @"):format(script, self.port, manner or "whole", path)))
  return function()
    local output = pipe:read "*a"
    pipe:close()
    os.remove(path)
    return (assert(output:match "^(.*)@\n$", output))
  end
end

function Console:wire(bytes, manner) return self:begin_wire(bytes, manner)() end

-- Runs another `djlua` with the same home. Gives its output, and whether it succeeded.
function Console:command(...)
  local words = { "env", "-C", self.folder, "DJLUA_HOME=" .. self.home, sandbox.PROGRAM, ... }
  for i, word in ipairs(words) do
    words[i] = sandbox.quote(word)
  end
  return server.shell(table.concat(words, " "))
end

function Console:log() return self.process:log() end

-- Gives its exit status.
function Console:stop(signal) return self.process:stop(signal or "TERM") end

-- With the same home, on a new port. The clients follow.
function Console:restart(signal)
  self:stop(signal)
  launch(self)
end

-- Runs outlive their console, so they are ended apart from it.
local function end_launches(self)
  if C.file_stamp(self.home .. "/console/console.db") == 0 then return end
  for _, active in ipairs(self:sql [[
    UPDATE launches SET cancelled_by = 'spec', is_forced = 1, state = iif(state = 'queued', 'cancelled', state)
    WHERE state IN ('queued', 'running') RETURNING id]]) do
    local locks = self.home .. "/console/launches/v1/alive.lock"
    server.await("a launch to end", function() return C.presence_ask(locks, active.id) ~= C.PRESENCE_ALIVE end)
  end
end

function Console:remove()
  if not self.process then return end
  local was_running = not self.process:status()
  local status, log = self:stop(), self:log()
  if was_running or status == 0 or status > 128 then end_launches(self) end
  self.process:remove()
  assert(not was_running or status == 0, log)
end

return console
