local T = require "djlua.console.types"
local json = require "djlua.json"
local refuse = require "djlua.console.refuse"

---@type string?
local description

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/healthz",
    name = "get_health",
    role = "anyone",
    summary = "Says whether the console can read its database and start runs.",
    at_door = true,
    reply = T.object { status = T.enum { "ok" } },
    handle = function(request)
      request.db:first "SELECT 1 FROM users LIMIT 1"
      if package.preload["djlua.console.supervisor"] then
        local is_well, detail = require("djlua.console.supervisor").health()
        if not is_well then refuse(503, "unhealthy", tostring(detail)) end
      end
      return { status = "ok" }
    end,
  },
  {
    method = "GET",
    path = "/metrics",
    name = "get_metrics",
    role = "viewer",
    summary = "Gives the console's and the jobs' figures, for Prometheus.",
    download = "text/plain",
    handle = function()
      return { text = require("djlua.console.exposition").text(), type = "text/plain; version=0.0.4; charset=utf-8" }
    end,
  },
  {
    method = "GET",
    path = "/api/openapi.json",
    name = "get_openapi",
    role = "anyone",
    summary = "Describes this API, in OpenAPI 3.1.",
    reply = T.any(),
    handle = function()
      description = description or require("djlua.console.openapi").text()
      return json.view(description)
    end,
  },
}
