-- Hashing is slow by design, so do it outside any transaction, on a route that says `hashes`.
local ffi = require "ffi"
local C = require "djlua.c"
local fault = require "djlua.fault"

local passwords = {}

---@param password string
---@return string
function passwords.hash(password)
  fault.call(nil, C.seal_load)
  local hash = ffi.new("char[?]", C.PASSWORD_HASH_SIZE)
  fault.call(nil, C.password_hash, password, #password, hash)
  return ffi.string(hash)
end

---@param hash string? With none it takes as long, so that the time does not tell which users exist.
---@param password string
---@return boolean
function passwords.matches(hash, password)
  fault.call(nil, C.seal_load)
  if hash then return C.password_matches(hash, password, #password) end
  passwords.hash(password)
  return false
end

return passwords
