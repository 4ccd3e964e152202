local ffi = require "ffi"
local C = require "djlua.c"
local tables = require "djlua.tables"

local REQUESTS, SECONDS = "djlua_http_requests_total", "djlua_http_request_duration_seconds"

---@param out djlua.Exposition
return function(out)
  out:family("djlua_build_info", "gauge", "Always 1, with the program's version.")
  out:sample("djlua_build_info", { version = require("djlua").version }, 1)

  out:family(REQUESTS, "counter", "Replies sent since the console started.")
  local row = ffi.new "Traffic" --[[@as any]]
  local routes, index = {}, 0
  while C.traffic_read(index, row) do
    local name = ffi.string(row.route)
    out:sample(REQUESTS, { route = name, status = row.status }, row.count)
    local sum = routes[name] or { count = 0, seconds = 0 }
    sum.count, sum.seconds = sum.count + row.count, sum.seconds + row.seconds
    for i = 1, C.TRAFFIC_BUCKETS do
      sum[i] = (sum[i] or 0) + row.within[i - 1]
    end
    routes[name], index = sum, index + 1
  end

  out:family(SECONDS, "histogram", "From the head of a request to the start of its reply.")
  for _, name in ipairs(tables.names(routes)) do
    local sum = routes[name]
    for i, count in ipairs(sum) do
      out:sample(SECONDS .. "_bucket", { route = name, le = C.traffic_bound(i - 1) }, count)
    end
    out:sample(SECONDS .. "_bucket", { route = name, le = "+Inf" }, sum.count)
    out:sample(SECONDS .. "_sum", { route = name }, sum.seconds)
    out:sample(SECONDS .. "_count", { route = name }, sum.count)
  end
end
