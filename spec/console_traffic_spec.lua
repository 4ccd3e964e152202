local consoles = require "spec.support.console"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local function head(console, start, length, ...)
  local admin = console.admin
  local lines = {
    start .. " HTTP/1.1",
    "Host: localhost",
    "Cookie: " .. admin.cookie,
    "X-CSRF-Token: " .. admin.csrf_token,
    "Content-Length: " .. length,
    ...,
  }
  return table.concat(lines, "\r\n") .. "\r\n\r\n"
end

describe("an upload to the console", function()
  local console, path = consoles.per_file(), nil

  lazy_setup(
    function()
      path = ("/api/jobs/%d/samples?name=a.csv"):format(console.admin:ok("POST", "/api/jobs", { name = "a" }).id)
    end
  )

  local function incoming() return server.run("ls " .. console.home .. "/console/incoming/v1") end

  it("reaches its file byte for byte", function()
    local bytes = ("\0\255\r\n订单"):rep(300000)
    assert.equal(#bytes, console.admin:upload(path, bytes).json.bytes)
    local kept = console:sql("SELECT file FROM job_samples")[1].file
    assert.is_true(bytes == sandbox.read(console.home .. "/console/samples/v1/" .. kept))
    assert.equal("", incoming())
  end)

  it("leaves nothing if it is refused, or broken off, or the console was killed", function()
    assert.equal(404, console.admin:upload("/api/jobs/99/samples?name=a.csv", "a\n1\n").status)
    assert.equal(401, console.stranger:upload(path, "a\n1\n").status)
    assert.matches("^HTTP/1.1 413", console:wire(head(console, "POST " .. path, 2 ^ 40)))
    assert.equal("", incoming())
    local begun = head(console, "POST " .. path, 100000, "Expect: 100-continue")
    assert.matches("^HTTP/1.1 100", console:wire(begun, "abandon"))
    server.await("the upload to be removed", function() return incoming() == "" end, 20)
    server.run("touch " .. console.home .. "/console/incoming/v1/unfinished")
    console:restart "KILL"
    assert.equal("", incoming())
  end)
end)

describe("a console with slow work", function()
  local console, silent = consoles.per_file { args = { "--patience", "2" } }, nil

  -- Gives the functions that wait for each reply, once a child is waiting for a server that never answers.
  local function keep_busy(count)
    local listen = [[
import socket
own, held = socket.create_server(("127.0.0.1", 0)), []
print("port", own.getsockname()[1], "open", flush=True)
while True:
    held.append(own.accept())
    print("accepted", flush=True)]]
    silent = server.new_without_port()
    silent:start("python3 -S -c " .. sandbox.quote(listen))
    silent:await_log "open"
    local source = { kind = "elasticsearch", settings = { hosts = { "127.0.0.1:" .. silent:log():match "%d+" } } }
    local pending = {}
    for i = 1, count do
      pending[i] = console.admin:begin("POST", "/api/datasource-tests", source)
    end
    silent:await_log "accepted"
    return pending
  end

  after_each(function() silent:remove() end)

  it("hangs up on clients that drip, but not on one that it keeps waiting", function()
    local finish = keep_busy(1)[1]
    local finish_head = console:begin_wire("GET /healthz HTTP/1.1\r\nX-Slow: ", "drip")
    assert.equal("", console:wire(head(console, "POST /api/tokens", 9999, "Content-Type: application/json"), "drip"))
    assert.equal("", finish_head())
    silent:stop "KILL"
    assert.equal(200, finish().status)
  end)

  it("answers the rest meanwhile, gives its children none of its files, and tells them all when it stops", function()
    local function tests_done() return console.admin:get("/metrics").text:match 'count{route="test_datasource"} %d+' end
    local ended, pending = tests_done(), keep_busy(10)
    assert.equal(200, console.stranger:get("/healthz").status)
    assert.equal(1, console.admin:ok("GET", "/api/users").total)
    assert.equal(ended, tests_done())

    local function descriptors(pid) return server.shell(("ls -l /proc/%d/fd"):format(pid)) end
    local own, children = descriptors(console.pid), server.shell(("cat /proc/%d/task/*/children"):format(console.pid))
    local shared, waiting = {}, 0
    for child in children:gmatch "(%d+) " do
      -- One that has not yet become the child still has the console's command line, and its files.
      local words = sandbox.read("/proc/" .. child .. "/cmdline") or ""
      if words:find "console%-" then
        waiting = waiting + 1
        -- The console holds the child's own end of their channel too, while it starts the child.
        local channel = assert(words:match "%z(%d+)%z%d+%z$")
        for number, target in descriptors(child):gmatch "(%d+) %-> (%S+)" do
          local is_the_consoles = target:find "^socket" or target:find "/console/"
          if tonumber(number) > 2 and number ~= channel and is_the_consoles and own:find(target, 1, true) then
            table.insert(shared, target)
          end
        end
      end
    end
    assert.is_true(waiting > 0)
    assert.same({}, shared)

    assert.equal(0, console:stop "TERM")
    local told = 0
    for _, finish in ipairs(pending) do
      local has_reply, reply = pcall(finish) -- a curl that was slow to start finds no server
      told = told + (has_reply and reply.status == 503 and 1 or 0)
    end
    assert.is_true(told >= waiting)
    for child in children:gmatch "(%d+) " do
      assert.is_nil(sandbox.read("/proc/" .. child .. "/cmdline"))
    end
  end)
end)
