local dj = require "djlua"
local field = require "djlua.std.field"
local hash = require "djlua.std.hash"

return dj.define {
  name = "pseudonym",
  summary = "Replaces values with keyed pseudonyms, which still join and count alike.",
  details = [[
A pseudonym is the start of the HMAC-SHA-256 of the value's printed form, so put a rule that gives each value one
spelling first. The fields become text. The key is a secret of 16 bytes or more: whoever has it can test guesses.
`key = "insecure-example"` is a key that everyone knows, for trying the rule out.]],
  options = {
    { "fields", "fields", doc = "The fields to replace." },
    {
      "key",
      "string",
      default = "env:DJLUA_PSEUDONYM_KEY",
      external = true,
      doc = "Where the key is: `env:NAME` or `file:PATH`.",
    },
    { "digits", "integer", default = 32, doc = "8 to 64 hexadecimal digits. At 16, billions of values collide." },
    { "prefix", "string", default = "", doc = "Text to put before each." },
  },
  examples = {
    {
      args = { "tel", { key = "insecure-example" } },
      row = { tel = "13800001111" },
      becomes = { tel = "2bf18a98fab62384c508cae4851896d0" },
    },
    {
      args = { "tel", { key = "insecure-example", digits = 16, prefix = "u_" } },
      row = { tel = 13800001111 },
      becomes = { tel = "u_2bf18a98fab62384" },
    },
  },
  ---@param options { fields: string[], key: string, digits: integer, prefix: string }
  build = function(options)
    local key, digits, prefix = hash.key(options.key), options.digits, options.prefix
    if digits < 8 or digits > 64 then error("digits must be from 8 to 64", 0) end
    return field.rule(options, { type = "text" }, function(value) return prefix .. key:pseudonym(value, digits) end)
  end,
}
