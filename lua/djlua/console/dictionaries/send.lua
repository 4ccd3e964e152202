-- In an errand: puts a dictionary into Redis, in place of what was there.
local ffi = require "ffi"
local C = require "djlua.c"
local Probe = require "djlua.console.datasources.probe"
local Scope = require "djlua.scope"
local fault = require "djlua.fault"
local store = require "djlua.console.store"

---@param order { id: integer, terms: djlua.Grant, hash: string }
---@return integer revision That was sent.
return function(order)
  return Scope.within(function(scope)
    local db, entries = store.db(), scope:hold(ffi.new "Options", C.options_free)
    local revision = db:snapshot(function()
      for _, row in ipairs(db:all("SELECT code, value FROM dictionary_entries WHERE dictionary_id = ?", order.id)) do
        C.options_add(entries, row.code, row.value, #row.value)
      end
      return (db:first("SELECT revision FROM dictionaries WHERE id = ?", order.id) or fault.fail "it is gone").revision
    end)
    local server = scope:options(Probe.new(order.terms):endpoint():connector_options())
    fault.call(nil, C.redis_replace_hash, server, order.hash, entries)
    return revision
  end)
end
