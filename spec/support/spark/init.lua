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

return spark
