-- Drops the samples that have grown old.
local samples = require "djlua.console.jobs.samples"
local store = require "djlua.console.store"

local chore = {}

local SECONDS = 3600
local due = 0

function chore.tick()
  if store.now() < due then return end
  due = store.now() + SECONDS
  samples.sweep()
end

return chore
