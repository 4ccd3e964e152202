local consoles = require "spec.support.console"
local server = require "spec.support.server"

local PASSWORD, OTHER = consoles.PASSWORD, "另一个足够长的新密码 2"

local function refusal(reply) return { reply.status, reply.code } end

local function user_of(client) return client:ok("GET", "/api/session").user end

-- Sends them all before any reply is read. Gives how many had each status.
local function together(count, begin)
  local pending, statuses = {}, {}
  for i = 1, count do
    pending[i] = begin(i)
  end
  for _, finish in ipairs(pending) do
    local status = finish().status
    statuses[status] = (statuses[status] or 0) + 1
  end
  return statuses
end

describe("the console's first start", function()
  local console = consoles.per_test()

  local function set_up(token, name)
    return console:client():begin("POST", "/api/setup", { token = token, name = name, password = PASSWORD })
  end

  it("makes one admin, however many use the link at once", function()
    assert.truthy(console:log():find(console.url .. "/setup#" .. console.setup_token, 1, true))
    assert.is_true(console.stranger:ok("GET", "/api/session").setup_needed)
    assert.same({ 403, "bad_link" }, refusal(set_up(("0"):rep(64), "guess")()))
    assert.same({ 403, "bad_link" }, refusal(set_up("", "guess")()))
    assert.same({ [200] = 1, [403] = 3 }, together(4, function(i) return set_up(console.setup_token, "admin" .. i) end))
    assert.same({ { role = "admin" } }, console:sql "SELECT role FROM users")
    assert.is_false(console.stranger:ok("GET", "/api/session").setup_needed)
    console:restart()
    assert.is_nil(console.setup_token)
  end)

  it("has a new link at each start, which expires", function()
    local first = console.setup_token
    console:restart "KILL"
    assert.equal("bad_link", set_up(first, "admin")().code)
    console:sql "UPDATE setup_links SET expires_at = expires_at - 86400"
    assert.equal("bad_link", set_up(console.setup_token, "admin")().code)
    assert.matches("no users yet", (console:command("serve", "--recover", "admin")))
  end)
end)

describe("the console's accounts", function()
  local console = consoles.per_file { args = { "--proxy", "127.0.0.1" } }

  after_each(function() console:sql "DELETE FROM login_attempts" end)

  local function try(name, password, from)
    local headers = { ["X-Forwarded-For"] = from }
    return console:client():begin("POST", "/api/session", { name = name, password = password }, headers)
  end

  local function token_of(client, role)
    local made = client:ok("POST", "/api/tokens", { name = "nightly", role = role, days = 1 })
    return console:client { token = made.secret }, made
  end

  it("keeps a session in a guarded cookie, across a kill, until it is closed", function()
    assert(console.viewer)
    local client = console:client()
    local reply = client:post("/api/session", { name = "VIEWER", password = PASSWORD })
    assert.matches(
      "^djlua_session=%x+; Path=/; Max%-Age=604800; HttpOnly; SameSite=Strict$",
      reply.headers["set-cookie"]
    )
    console:restart "KILL"
    assert.equal("viewer", user_of(client).name)
    local copy = console:client { cookie = client.cookie }
    assert.equal(204, client:delete("/api/session").status)
    assert.is_nil(user_of(copy))
  end)

  it("ends a session after 12 idle hours, or after 7 days", function()
    local client = console:add_user("idle", "viewer")
    local function age(column, seconds)
      console:sql(("UPDATE sessions SET %s = %s - ? WHERE user_id = ?"):format(column, column), seconds, client.id)
      return user_of(client) ~= nil
    end
    assert.is_true(age("used_at", 11 * 3600))
    assert.is_true(age("used_at", 11 * 3600))
    assert.is_false(age("used_at", 12 * 3600))
    client.cookie = console:log_in("idle").cookie
    assert.is_true(age("created_at", 6 * 86400))
    assert.is_false(age("created_at", 86400))
  end)

  it("stores no password, session or token as it is, and lets no one else read its files", function()
    local _, made = token_of(console.editor, "viewer")
    try(PASSWORD, "typed in the wrong box")()
    local stored = server.run("cat " .. console.home .. "/console/console.db*") .. console:log()
    for _, secret in ipairs { PASSWORD, made.secret, console.editor.cookie:match "=(.*)", console.editor.csrf_token } do
      assert.is_nil(stored:find(secret, 1, true))
    end
    assert.matches("^%$argon2id%$v=19%$m=65536,t=2,p=1%$", console:sql("SELECT password_hash AS h FROM users")[1].h)
    for _, path in ipairs { "/api/users", "/api/tokens", "/api/session", "/api/audit" } do
      local text = console.admin:get(path).text
      assert.is_nil(text:find "argon2" or text:find "digest" or text:find(made.secret, 1, true))
    end
    assert.equal(
      "700\n600\n600\n",
      server.run("cd " .. console.home .. "/console && stat -c %a . console.db secret.key")
    )
  end)

  it("refuses a change that another site asks for", function()
    local function change(headers) return console.editor:delete("/api/tokens/9999", nil, headers).code end
    assert.equal("not_found", change { Origin = console.url, ["Sec-Fetch-Site"] = "same-origin" })
    assert.equal("not_found", change { Origin = console.url })
    assert.equal("csrf", change { Origin = "http://other.example" })
    assert.equal("csrf", change { ["Sec-Fetch-Site"] = "same-site" })
    assert.equal("csrf", change { ["X-CSRF-Token"] = console.admin.csrf_token })
    local login = { name = "editor", password = PASSWORD }
    assert.equal("csrf", console:client():post("/api/session", login, { ["Sec-Fetch-Site"] = "cross-site" }).code)
    assert.equal("not_json", console:client():post("/api/session", login, { ["Content-Type"] = "text/plain" }).code)
  end)

  it("limits guesses, even ones sent together, and does not tell which names exist", function()
    assert(console.editor)
    assert.equal(try("editor", "wrong")().text, try("nobody", "wrong")().text)
    for _, name in ipairs { "editor", "nobody" } do
      assert.same({ [401] = 4, [429] = 3 }, together(7, function() return try(name, "wrong") end))
    end
    local refused = try("Editor", PASSWORD)()
    assert.equal("too_many_attempts", refused.code)
    assert.equal(tonumber(refused.headers["retry-after"]), refused.json.error.retry_after)
    assert.equal(200, try("editor", PASSWORD, "127.0.0.1, 192.0.2.7")().status)
    assert.equal(429, try("editor", PASSWORD, "192.0.2.7, 127.0.0.1")().status)
    assert.equal(429, try("editor", PASSWORD, "127.0.0.1:5000")().status)
    assert.equal(429, try("editor", PASSWORD, "[::ffff:127.0.0.1]:5000")().status)
    console:sql "UPDATE login_attempts SET at = at - 900"
    assert.equal(200, try("editor", PASSWORD)().status)
  end)

  it("limits an address over all names, and a name over all addresses", function()
    local function repeat_last(count, account, address)
      console:sql(
        ([[WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
        INSERT INTO login_attempts (account, address, at)
        SELECT %s, %s, at FROM n, (SELECT * FROM login_attempts ORDER BY id DESC LIMIT 1)]]):format(
          account,
          address
        ),
        count
      )
    end
    assert(console.editor)
    try("a", "wrong", "2001:db8::1")()
    repeat_last(29, "i", "address")
    assert.equal(429, try("b", "wrong", "2001:db8:0:0:ffff::2")().status)
    assert.equal(401, try("editor", "wrong", "2001:db8:0:1::1")().status)
    repeat_last(49, "account", "i")
    assert.equal(429, try("editor", PASSWORD, "192.0.2.9")().status)
  end)

  it("checks a new user", function()
    local function add(name, password)
      return console.admin:post("/api/users", { name = name, role = "viewer", password = password or PASSWORD })
    end
    assert.equal("张伟", add("张伟").json.name)
    assert.same({ 409, "name_taken" }, refusal(add "ADMIN"))
    assert.equal("password", add("short", "九个字符还是不够长").json.error.field)
    for _, name in ipairs { "", "two words", "admin\n", "<b>", "-x", "a\226\128\174b", ("x"):rep(65) } do
      assert.equal("name", add(name).json.error.field)
    end
    assert.equal(0, console.admin:ok("GET", "/api/audit?subject=ADMIN").total)
  end)

  it("applies a new role at once, to tokens too, and shuts a disabled user out", function()
    local client = console:add_user("mover", "admin")
    local program, lesser = token_of(client, "admin"), token_of(client, "viewer")
    assert.same({ "admin", "viewer" }, { user_of(program).role, user_of(lesser).role })
    console.admin:ok("PATCH", "/api/users/" .. client.id, { role = "editor" })
    assert.same({ "editor", "editor" }, { user_of(client).role, user_of(program).role })
    assert.equal(403, program:get("/api/users").status)
    assert.is_true(console.admin:ok("PATCH", "/api/users/" .. client.id, { disabled = true }).disabled)
    assert.is_nil(user_of(program))
    assert.same({ 401, "wrong_login" }, refusal(try("mover", PASSWORD)()))
    assert.equal("editor", console.admin:ok("PATCH", "/api/users/" .. client.id, { disabled = false }).role)
    assert.is_nil(user_of(client))
  end)

  it("keeps its last admin", function()
    local path = "/api/users/" .. user_of(console.admin).id
    assert.same({ 409, "last_admin" }, refusal(console.admin:patch(path, { role = "editor" })))
    assert.same({ 409, "last_admin" }, refusal(console.admin:patch(path, { disabled = true })))
    assert.equal("admin", user_of(console.admin).role)
  end)

  it("ends other sessions with a new password, and tokens too with a reset", function()
    local client = console:add_user("forgetful", "viewer")
    local elsewhere, program = console:log_in "forgetful", token_of(client, "viewer")
    local function change(current)
      return client:put("/api/account/password", { current_password = current, password = OTHER })
    end
    assert.same({ 422, "wrong_password" }, refusal(change "not this one"))
    assert.equal(204, change(PASSWORD).status)
    assert.is_nil(user_of(elsewhere))
    assert.truthy(user_of(client) and user_of(program))
    assert.equal(200, try("forgetful", OTHER)().status)
    console.admin:ok("PUT", ("/api/users/%d/password"):format(client.id), { password = PASSWORD })
    assert.is_nil(user_of(client) or user_of(program))
    assert.equal(401, try("forgetful", OTHER)().status)
  end)

  it("gives tokens that expire, are revoked, and are no greater than their owner", function()
    assert.equal(403, console.viewer:post("/api/tokens", { name = "x", role = "editor", days = 1 }).status)
    local program, made = token_of(console.editor, "editor")
    assert.matches("^djlua_%x+$", made.secret)
    assert.equal(0, console.viewer:ok("GET", "/api/tokens").total)
    assert.equal(404, console.viewer:delete("/api/tokens/" .. made.id).status)
    assert.truthy(program:ok("GET", "/api/tokens").items[1].used_at)
    console.admin:ok("DELETE", "/api/tokens/" .. made.id)
    assert.equal(401, program:get("/api/tokens").status)
    program, made = token_of(console.editor, "editor")
    console:sql("UPDATE tokens SET expires_at = expires_at - 86400 WHERE id = ?", made.id)
    assert.equal(401, program:get("/api/tokens").status)
    assert.equal(401, console.editor:get("/api/tokens", { Authorization = "Bearer wrong" }).status)
  end)

  it("notes who changed what", function()
    local program = token_of(console.admin, "admin")
    program:patch("/api/users/" .. console.viewer.id, { role = "viewer" }, { ["X-Forwarded-For"] = "192.0.2.1" })
    local entry = console.admin:ok("GET", "/api/audit?action=user&user=admin&limit=1").items[1]
    assert.matches("^%d+%-%d+%-%d+T[%d:.]+Z$", entry.at)
    entry.id, entry.at = nil, nil
    assert.same({
      user = "admin",
      token = "nightly",
      address = "192.0.2.1",
      action = "user.update",
      subject = "viewer",
      details = { role = "viewer" },
    }, entry)
    assert.equal(0, console.admin:ok("GET", "/api/audit?action=use").total)
  end)

  it("lets the command line back in, once", function()
    local lost = console:add_user("lost", "viewer")
    assert.matches('no user "admim" %(did you mean "admin"%?%)', (console:command("serve", "--recover", "admim")))
    local url, token = console:command("serve", "--recover", "lost"):match "(http%S+)/setup#(%x+)"
    assert.equal(console.url, url)
    local function recover(name)
      return console:client():post("/api/setup", { token = token, name = name, password = OTHER })
    end
    assert.equal("name", recover("admin").json.error.field)
    assert.equal("admin", recover("lost").json.user.role)
    assert.equal("bad_link", recover("lost").code)
    assert.is_nil(user_of(lost))
    console.admin:ok("PATCH", "/api/users/" .. lost.id, { role = "viewer" })
  end)
end)
