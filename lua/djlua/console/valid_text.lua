local ffi = require "ffi"
local C = require "djlua.c"

---One stray byte, as from a cell in a message, would make all of a JSON text or of the metrics unreadable.
---@param text string
---@return string # UTF-8.
return function(text)
  if C.utf8_valid(ffi.new("Text", text, #text)) then return text end
  local copy = ffi.new("char[?]", #text + C.PADDING, text)
  C.utf8_repair(copy, #text)
  return ffi.string(copy, #text)
end
