local Jobs = require "spec.support.console_jobs"
local Services = require "spec.support.servers.alert_services"
local managing = require "spec.support.console_managing"
local sandbox = require "spec.support.sandbox"
local tables = require "djlua.tables"

local SECRETS = { url = true, secret = true, token = true, password = true, headers = true }

describe("the console's alert channels", function()
  local services, box = Services.per_file(), sandbox.per_test()
  local bench = Jobs.per_file { env = { HOOK_TOKEN = "from-the-environment" } }
  local console = bench.console

  -- The body for a channel that works.
  local function draft(type, more)
    local body = { settings = {}, secrets = {} }
    for key, value in pairs(services:channel(type, more)) do
      local is_secret = SECRETS[key] and not (type == "email" and key == "url")
      body[is_secret and "secrets" or "settings"][key] = key ~= "type" and value or nil
    end
    return body
  end

  local function create(name, type, more)
    return console.admin:post("/api/channels", tables.merge(draft(type, more), { name = name, type = type }))
  end

  local function test(body) return console.admin:post("/api/channel-tests", body) end

  it("have a form for every type and option that a job's own can have", function()
    for _, type in ipairs(console.viewer:ok("GET", "/api/channel-types").items) do
      local service, offered = require("djlua.alerts.services." .. type.type), {}
      for _, setting in ipairs(type.settings) do
        offered[setting.name] = true
      end
      for _, option in ipairs(service.options) do
        assert.truthy(offered[option[1]], option[1])
      end
      for _, name in ipairs(service.secrets) do
        assert.truthy(offered[name] and offered[name .. "_env"] and offered[name .. "_file"], name)
      end
    end
  end)

  it("of each type send a test, and never show their secrets again", function()
    for _, type in ipairs { "webhook", "slack", "dingtalk", "feishu", "wecom", "email" } do
      local made =
        create(type, type, { on = { "failed", "jump" }, zone = "Asia/Shanghai", ["jump.times"] = "2.5", every = "0" })
      assert.equal(201, made.status, made.text)
      assert.matches("^127%.0%.0%.1:%d+$", made.json.host)
      assert.same({ ok = true }, test({ name = type }).json)
      services:take(1)
    end
    local listed = console.admin:get("/api/channels").text
    for _, secret in ipairs { Services.TOKEN, Services.SECRET, Services.PASSWORD } do
      assert.falsy(listed:find(secret, 1, true))
      assert.equal("", managing.traces(console, box, secret))
    end
    assert.falsy(console.editor:get("/api/channels").text:find "127.0.0.1")
  end)

  it("send a webhook's headers and token, also from the environment", function()
    local body = draft("webhook", { headers = "X-Team: data\n\nX-Key : k:1\n", token_env = "HOOK_TOKEN" })
    assert.same({ ok = true }, test(tables.merge(body, { type = "webhook" })).json)
    local text = require("dkjson").encode((services:take(1)))
    assert.truthy(text:find('"k:1"', 1, true) and text:find("Bearer from-the-environment", 1, true), text)
  end)

  it("say why a test failed, without the secret", function()
    local result = test(tables.merge(draft("dingtalk", { secret = "wr0ng-secret" }), { type = "dingtalk" })).json
    assert.is_false(result.ok)
    assert.matches("310000", result.message)
    assert.falsy(result.message:find "wr0ng" or result.message:find(Services.TOKEN, 1, true))
  end)

  it("keep their secrets through an edit, but send none to a new address", function()
    create("robot", "dingtalk")
    local path = "/api/channels/robot"
    assert.same(
      { "secret", "url" },
      console.admin:ok("PUT", path, { revision = 1, settings = { mention = { "all" } } }).secrets
    )
    assert.is_true(test({ name = "robot" }).json.ok)
    services:take(1)
    local moved = { settings = {}, secrets = { url = draft("webhook").secrets.url } }
    local reply = console.admin:put(path, tables.merge(moved, { revision = 2 }))
    assert.same({ "secret_needed", "secret" }, { reply.code, reply.json.error.field })
    assert.equal("secret_needed", test(tables.merge(moved, { name = "robot" })).code)
    create("mail", "email")
    local settings = tables.merge(draft("email").settings, { url = "smtp://127.0.0.1:" .. services.ports.http })
    assert.equal("secret_needed", test({ name = "mail", settings = settings }).code)
    assert.same({}, services:received())
  end)

  it("refuse wrong settings, by field", function()
    for _, case in ipairs {
      { "slack", { url = "" }, "url" },
      { "slack", { url = "ftp://127.0.0.1/" .. Services.TOKEN }, "url" },
      { "slack", { url = "http://127.0.0.1:${port}/" .. Services.TOKEN }, "url" },
      { "slack", { zone = "Mars/Olympus" }, "zone" },
      { "slack", { on = { "sunday" } }, "on" },
      { "slack", { secret = "none" }, "secret" },
      { "webhook", { headers = Services.TOKEN }, "headers" },
      { "email", { to = "nobody" }, "to" },
      { "email", { url = "smtp://etl:" .. Services.TOKEN .. "@127.0.0.1" }, "url" },
    } do
      local reply = create("wrong", case[1], case[2])
      assert.same({ 422, case[3] }, { reply.status, reply.json.error and reply.json.error.field }, reply.text)
      assert.falsy(reply.text:find(Services.TOKEN, 1, true))
    end
  end)

  it("hear of the jobs that name them, or of all, once each, and stay while they are named", function()
    create("named", "feishu")
    console.admin:ok(
      "POST",
      "/api/channels",
      tables.merge(draft "wecom", { name = "all", type = "wecom", is_default = true })
    )
    local function told(alerts)
      local job = bench:create(bench.editor, { from = Jobs.file "missing.csv", alerts = alerts })
      Jobs.publish(bench.editor, job)
      assert.equal("failed", Jobs.run(bench.editor, job).state)
      local heard = {}
      for i, request in ipairs(services:received()) do
        heard[i] = request.taken and request.service
      end
      services:reset()
      table.sort(heard)
      return heard, job
    end
    assert.same({ "wecom" }, (told(nil)))
    local heard, job = told { "named", "all" }
    assert.same({ "feishu", "wecom" }, heard)
    assert.same({ job.name }, console.admin:delete("/api/channels/named").json.error.jobs)
    assert.equal("", managing.traces(console, box, Services.TOKEN))
  end)
end)
