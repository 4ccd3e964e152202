-- Digests new runs as they come, so that no report has many to do.
local past = require "djlua.console.watch.past"
local store = require "djlua.console.store"

local chore = {}

local SECONDS = 10
local due = 0

function chore.tick()
  if store.now() >= due and not past.prepare_some() then due = store.now() + SECONDS end
end

return chore
