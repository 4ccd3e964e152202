-- Decoding keeps only one value of a key that an object repeats, and nothing that a client sent may be lost unseen.
local ffi = require "ffi"
local C = require "djlua.c"

local DEEPEST = 1000
local tokens = ffi.gc(ffi.new "JsonTokens", function(self) C.arena_free(self.arena) end) --[[@as any]]

---@param first integer The value's first token.
---@return string?
local function search(first)
  if first == C.JSON_SCALAR then return nil end
  local seen, token = {}, C.json_tokens_next(tokens)
  while token ~= C.JSON_END do
    if first == C.JSON_OBJECT then
      local key = ffi.string(tokens.scalar.bytes, tokens.scalar.length)
      if seen[key] then return key end
      seen[key], token = true, C.json_tokens_next(tokens)
    end
    local found = search(token)
    if found then return found end
    token = C.json_tokens_next(tokens)
  end
  return nil
end

---@param text string Valid JSON.
---@return string?
return function(text)
  assert(C.json_tokens_open(tokens, text, #text, DEEPEST) == nil)
  return search(C.json_tokens_next(tokens))
end
