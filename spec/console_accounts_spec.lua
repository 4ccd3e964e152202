local consoles = require "spec.support.console"

describe("the console's accounts", function()
  local console = consoles.per_file()

  it("knows each role", function()
    for _, role in ipairs { "admin", "editor", "viewer" } do
      assert.equal(role, console[role]:ok("GET", "/api/session").user.role)
    end
    assert.equal(401, console.stranger:get("/api/users").status)
    assert.equal(3, console.admin:ok("GET", "/api/users").total)
    assert.truthy(console.admin:ok("GET", "/api/audit").items[1].at)
    assert.truthy(console.admin:get("/metrics").text:find "djlua_http_requests_total")
    assert.equal("3.1.0", console.stranger:ok("GET", "/api/openapi.json").openapi)
  end)
end)
