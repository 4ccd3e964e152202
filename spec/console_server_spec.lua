local consoles = require "spec.support.console"
local sandbox = require "spec.support.sandbox"
local server = require "spec.support.server"

local function head(start, ...)
  return table.concat({ start .. " HTTP/1.1", "Host: localhost", ... }, "\r\n") .. "\r\n\r\n"
end

describe("djlua serve", function()
  local console = consoles.per_file()

  it("answers /healthz to anyone, and keeps the connection", function()
    assert.same({ status = "ok" }, console.stranger:ok("GET", "/healthz"))
    local replies =
      console:wire(head "GET /healthz" .. head "HEAD /healthz" .. head("GET /healthz", "Connection: close"))
    assert.equal(3, select(2, replies:gsub("HTTP/1.1 200", "")))
    assert.equal(2, select(2, replies:gsub('"ok"', "")))
  end)

  it("guards every reply with headers", function()
    for _, path in ipairs { "/", "/healthz", "/api/users", "/api/none", "/assets/none.js", "/%" } do
      local headers = console.stranger:get(path).headers
      assert.matches("^default%-src 'none';.* frame%-ancestors 'none'", headers["content-security-policy"])
      assert.is_nil(headers["content-security-policy"]:find "unsafe")
      assert.equal("nosniff", headers["x-content-type-options"])
      assert.equal("no-referrer", headers["referrer-policy"])
      assert.equal("no-store", headers["cache-control"])
      assert.is_nil(headers["access-control-allow-origin"])
    end
  end)

  it("serves the app that it carries, or says how to get it", function()
    local page = console.stranger:get "/"
    local function without_nonce(reply)
      return (reply.text:gsub(reply.headers["content-security-policy"]:match "nonce%-(%x+)" or "^$", "__CSP_NONCE__"))
    end
    assert.equal(without_nonce(page), without_nonce(console.stranger:get "/jobs/7/runs?x=1"))
    assert.equal(without_nonce(page), without_nonce(console.stranger:get "/../console/secret.key"))
    if not require("djlua.console.app").is_built() then return assert.matches("Install Node.js", page.text) end
    assert.equal("text/html; charset=utf-8", page.headers["content-type"])
    -- The sanitizers' builds carry the plain one's app.
    local built = sandbox.PROGRAM:gsub("/[at]san/djlua$", "/djlua"):gsub("djlua$", "console-app")
    assert.equal(sandbox.read(built .. "/index.html"), without_nonce(page))
    assert.not_equal(page.text, console.stranger:get("/").text)
    local path = page.text:match 'src="(/assets/[^"]+%.js)"'
    local plain, packed = console.stranger:get(path), console:client({ curl = { "--compressed" } }):get(path)
    assert.equal(sandbox.read(built .. path), plain.text)
    assert.equal("text/javascript; charset=utf-8", plain.headers["content-type"])
    assert.matches("immutable", plain.headers["cache-control"])
    assert.equal("gzip", packed.headers["content-encoding"])
    assert.equal(plain.text, packed.text)
    assert.is_nil(console.stranger:get(path, { ["Accept-Encoding"] = "br, gzip;q=0" }).headers["content-encoding"])
  end)

  it("answers only to its own names", function()
    local function status(host) return console.stranger:get("/api/session", { Host = host }).status end
    assert.same({ 200, 200, 200 }, { status "localhost:9", status "192.0.2.1", status "[::1]:80" })
    assert.same({ 421, 421, 421 }, { status "other.example", status "127.0.0.1.example", status "localhost.example" })
  end)

  it("believes no X-Forwarded-For without --proxy", function()
    console.stranger:post("/api/session", { name = "x", password = "y" }, { ["X-Forwarded-For"] = "192.0.2.1" })
    assert.equal("127.0.0.1", console.admin:ok("GET", "/api/audit?action=session.refuse").items[1].address)
  end)

  it("says what is wrong with a request", function()
    local admin = console.admin
    assert.equal("not_found", admin:get("/api/none").code)
    assert.equal("not_found", admin:post("/jobs", {}).code)
    local refused = admin:put("/api/users", {})
    assert.same({ 405, "GET, POST" }, { refused.status, refused.headers.allow })
    assert.equal("bad_request", admin:get("/api/users?limit=%zz").code)
    assert.equal("bad_json", admin:post("/api/users", "{").code)
    assert.equal("bad_json", admin:post("/api/users", "").code)
    assert.equal('limt is not known (did you mean "limit"?).', admin:get("/api/users?limt=1").json.error.message)
    assert.equal("id must be a whole number.", admin:patch("/api/users/1%2F2", {}).json.error.message)
    assert.equal("user must not hold a NUL character.", admin:get("/api/audit?user=a%00b").json.error.message)
    assert.equal("user must be UTF-8.", admin:get("/api/audit?user=%ff").json.error.message)
  end)

  it("judges a body by its head, before any of it comes", function()
    local function reply(start, length, ...)
      return console:wire(head(start, "Content-Type: application/json", "Content-Length: " .. length, ...))
    end
    local cookie, proof = "Cookie: " .. console.admin.cookie, "X-CSRF-Token: " .. console.admin.csrf_token
    assert.matches("^HTTP/1.1 401", reply("POST /api/users", 100000, "Expect: 100-continue"))
    assert.matches('^HTTP/1.1 413.*"limit":16384', reply("POST /api/session", 100000))
    assert.matches('^HTTP/1.1 413.*"limit":1048576', reply("POST /api/users", 2 ^ 20 + 1, cookie, proof))
    assert.matches("^HTTP/1.1 413", reply("POST /api/users", "9223372036854775807", cookie, proof))
    assert.matches("^HTTP/1.1 411", console:wire(head("POST /api/session", "Transfer-Encoding: chunked")))
    assert.equal(413, console.stranger:post("/api/session", (" "):rep(20000)).status)
    assert.is_nil(console:wire(head("GET /healthz", "X-Long: " .. ("x"):rep(70000))):find " 200 ")
  end)

  it("goes on after what is not HTTP", function()
    for _, bytes in ipairs {
      "GET\r\n\r\n",
      "GET /healthz HTTP/1.1\r\n\r\n",
      head("GET /", "Content-Length: -1"),
      head("GET *", "Connection: close"),
    } do
      assert.is_nil(console:wire(bytes):find " 200 ")
    end
    assert.equal(200, console.stranger:get("/healthz").status)
  end)

  it("counts its replies for Prometheus, by route and never by path", function()
    for id = 1, 3 do
      console.viewer:delete("/api/tokens/" .. id)
    end
    local token = console.viewer:ok("POST", "/api/tokens", { name = "prometheus", role = "viewer", days = 1 }).secret
    local reply = console:client({ token = token }):get "/metrics"
    assert.matches("^text/plain; version=0.0.4", reply.headers["content-type"])
    for _, line in ipairs {
      'djlua_http_requests_total{route="revoke_token",status="404"} 3',
      'djlua_http_request_duration_seconds_bucket{le="+Inf",route="revoke_token"} 3',
      'djlua_http_request_duration_seconds_count{route="revoke_token"} 3',
    } do
      assert.truthy(reply.text:find("\n" .. line .. "\n", 1, true), line)
    end
    local family, seen = nil, {}
    for line in reply.text:gmatch "[^\n]+" do
      family = line:match "^# TYPE (%S+)" or family
      local series, value = line:match "^(%a.*) (%S+)$"
      assert.truthy(line:find "^# " or tonumber(value) and series:find(family, 1, true) == 1 and not seen[series], line)
      seen[series or ""] = true
    end
  end)

  it("has its home to itself, and explains a wrong call", function()
    local function said(...)
      local output, ok = console:command("serve", ...)
      assert.is_false(ok)
      return output
    end
    assert.matches("another console is using", said("--listen", "127.0.0.1:0"))
    assert.matches("go together", said("--tls-key", "key.pem"))
    assert.matches("cannot open none.pem", said("--tls-key", "none.pem", "--tls-cert", "none.pem"))
    assert.matches("--proxy must be an IP address", said("--proxy", "localhost"), 1, true)
    assert.matches("--patience must be", said("--patience", "0"), 1, true)
    assert.matches("goes alone", said("--openapi", "--listen", "127.0.0.1:0"))
    local elsewhere = "DJLUA_HOME="
      .. console.folder
      .. "/other "
      .. sandbox.quote(sandbox.PROGRAM)
      .. " serve --listen "
    assert.matches("Address already in use", (server.shell(elsewhere .. "127.0.0.1:" .. console.port)))
    assert.matches("must be HOST:PORT", (server.shell(elsewhere .. "127.0.0.1:65536")))
    assert.matches("with no path", (server.shell(elsewhere .. "127.0.0.1:0 --url https://example.com/djlua")))
  end)

  it("stops cleanly on a signal", function()
    assert.equal(0, console:stop "TERM")
    assert.matches("stopping on SIGTERM", console:log())
    assert.is_nil(sandbox.read(console.home .. "/console/server.lock"))
  end)
end)

describe("djlua serve with a certificate and a name", function()
  local folder, console

  after_each(function()
    if console then console:remove() end
    folder:remove()
  end)

  it("speaks HTTPS, and its cookie is for that alone", function()
    folder = server.new_without_port()
    local certificate, key = folder:make_certificate(), folder.folder .. "/key.pem"
    console =
      consoles.start { args = { "--tls-cert", certificate, "--tls-key", key, "--url", "https://DJLUA.example:443/" } }
    assert.matches("^https://127.0.0.1:", console.url)
    assert.matches("https://djlua.example/setup#", console:log())
    local client = console:client { curl = { "--cacert", certificate }, headers = { Host = "djlua.example" } }
    local reply =
      client:post("/api/setup", { token = console.setup_token, name = "admin", password = console.PASSWORD })
    assert.matches("^__Host%-djlua_session=.*; Secure$", reply.headers["set-cookie"])
    assert.matches("^max%-age=", reply.headers["strict-transport-security"])
    assert.equal(1, client:ok("GET", "/api/users").total)
    console:stop()
    local said =
      console:command("serve", "--listen", "127.0.0.1:0", "--tls-cert", certificate, "--tls-key", certificate)
    assert.matches("must be a pair", said)
  end)
end)
