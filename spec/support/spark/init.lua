-- Runs jobs on the stand-in for Spark. stand_in.py lists its faults.
local sandbox = require "spec.support.sandbox"

local spark = { HOME = sandbox.ROOT .. "/spec/support/spark/home" }

-- These arguments, for box:djlua or box:clean, and those that choose the stand-in.
function spark.on(arguments)
  local all = { env = { SPARK_HOME = spark.HOME, JAVA_HOME = spark.HOME, STAND_IN_FAULTS = arguments.faults } }
  for key, value in pairs(arguments) do all[key] = all[key] or value end
  for name, value in pairs(arguments.env or {}) do all.env[name] = value end
  for _, word in ipairs { "--engine", "spark", "--master", arguments.master or "local[2]" } do table.insert(all, word) end
  return all
end

-- The arguments that run probe.lua with those.
function spark.probing(arguments)
  return { "exec", sandbox.ROOT .. "/spec/support/spark/probe.lua", env = arguments.env, unpack(arguments) }
end

-- What its scenes print.
spark.SHUFFLED = "0: 4 0 5 | 0.2 0.4 2.2 2.4 \n1: 4 0 5 | 0.1 0.3 2.1 2.3 2.5 \ndealt 0\ndealt 1\ndealt 2\n"
spark.FLOODED = "0: ABCDEFGHIJKLMNOPQRSTUVWX\n1: ABCDEFGHIJKLMNOPQRSTUVWX\n"
spark.REFUSED = "2\tjob.lua:3: 订单 is wrong\n1\tjob.lua:3: 订单 is wrong\n1\ta task of crash ended with status 0\n"

-- Whether a process has ended, though nothing may have reaped it.
function spark.is_gone(pid) return not (sandbox.read("/proc/" .. pid .. "/stat") or ""):find "^.*%) [^ZX] " end

return spark
