-- The kinds of data source. Each is one declaration, in a file of its name.
--
-- A job may set only the options in `read` and `write`. None of those may change the host, the login or the driver,
-- or name another file.
local kinds = {}

---@class djlua.SourceKind
---@field settings djlua.FormOption[] The admin's form, with the secrets.
---@field read djlua.FormOption[]? Unless it cannot be a source. The first names the file, table, topic or the like.
---@field write djlua.FormOption[]? Unless it cannot be a target.
---@field check? fun(settings: table) Refuses what the form alone cannot.
---@field admit fun(settings: table, subject: string, is_target: boolean): string? Why a job may not name that.
---@field locate fun(settings: table, subject: string?): djlua.Address
---@field folder? fun(settings: table): string The folder on this machine that holds all that it gives.
---@field list fun(probe: djlua.Probe, path: string): djlua.SourceEntry[], boolean? In an errand. True if cut short.

---@class djlua.SourceEntry
---@field name string
---@field path string? What a job calls it, if that is not its name.
---@field is_folder boolean?
---@field size number?

kinds.NAMES =
  { "folder", "mysql", "postgresql", "sqlite", "odbc", "kafka", "elasticsearch", "redis", "delta", "s3", "webhdfs" }

---@param name string One of NAMES.
---@return djlua.SourceKind
function kinds.get(name) return require("djlua.console.datasources.kinds." .. name) end

---@param kind djlua.SourceKind
---@param purpose "read"|"write"
---@return djlua.FormOption[]?
function kinds.options(kind, purpose)
  if purpose == "write" then return kind.write end
  return kind.read
end

return kinds
