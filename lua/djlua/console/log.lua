local secrets = require "djlua.secrets"
local terminal = require "djlua.show.terminal"

---Writes a line of the server's log, which is its standard error.
---@param format string
return function(format, ...)
  io.stderr:write(os.date "!%Y-%m-%dT%H:%M:%SZ " .. terminal.safe(secrets.hide(format:format(...))) .. "\n")
end
