local dj = require "djlua"
local native = require "djlua.native"

local STORES = { ["stores.csv"] = "store,city\nS1,上海\nS2,杭州\n" }

return dj.define {
  name = "join",
  summary = "Adds to each row the fields of the rows that have its key in another source.",
  details = [[
`rules.join { with = "stores.csv", on = "store_code" }` is an inner join. So that no money vanishes or doubles unseen,
a row with no match is dirty unless `drop = true`, and so is a row with several unless `many = true`. A `config` file
implies both, as SQL does. A missing key matches nothing.

The output has the job's fields, then the other side's. [Joins](joins.md) has the keys of a config, the guards and the
metrics.]],
  options = {
    { "with", "endpoint", doc = "The other side, which is the right: any source that ends." },
    {
      "on",
      "any",
      optional = true,
      doc = 'The key: a field of both sides, a list of them, or left and right names, as in `{ store = "code" }`.',
    },
    {
      "config",
      "string",
      optional = true,
      external = true,
      doc = "A JSON file that has the next five keys. Those given here override it.",
    },
    { "joinType", "string", optional = true, doc = "`inner`, which is the default, `left`, `right` or `full`." },
    {
      "mappings",
      "any",
      optional = true,
      doc = "In place of `on`: a list of tables, each with the expressions `left` and `right`.",
    },
    { "joinKey", "string", optional = true, doc = "In place of `on`: one field of both sides." },
    {
      "joinAlgorithmHint",
      "string",
      optional = true,
      doc = "`hash`, which is the default, or `sortMerge`. The output is the same.",
    },
    { "jobId", "value", optional = true, doc = "A label for the summary." },
    { "many", "boolean", optional = true, doc = "Gives a row for each match." },
    {
      "drop",
      "boolean",
      optional = true,
      doc = "Counts the rows that an inner or right join leaves out as dropped, not dirty.",
    },
    {
      "max_matches",
      "integer",
      optional = true,
      doc = "With `many`: the most rows that one key may match. The rest of them are dirty.",
    },
    {
      "max_key_share",
      "string",
      optional = true,
      doc = 'Fails `djlua try` if one key has more of a side\'s rows, as in `"30%"`.',
    },
    {
      "warn_missing",
      "string",
      default = "10%",
      doc = "Warns if a part of the key is missing, or unreadable, in more of a side's rows.",
    },
    { "warn_unmatched", "string", default = "50%", doc = "Warns if more of the left rows have no match." },
    {
      "refresh",
      "value",
      optional = true,
      doc = 'On a stream, how often `with` is read again, as in `"30s"`, or `"never"`. Unstated, a file is read '
        .. "when it changes and any other source each minute.",
    },
    { "max_mappings", "integer", default = 5, doc = "The most mappings." },
    { "max_call_depth", "integer", default = 3, doc = "How deep the calls in an expression may nest." },
    { "max_expression_length", "integer", default = 1024, doc = "The most characters in an expression." },
  },
  examples = {
    {
      args = { { with = "stores.csv", on = "store" } },
      files = STORES,
      row = { store = "S2", qty = 3 },
      becomes = { store = "S2", qty = 3, city = "杭州" },
    },
    {
      args = { { with = "stores.csv", on = "store" } },
      files = STORES,
      row = { store = "S9" },
      rejected = "has no match",
    },
    {
      args = {
        { with = "stores.csv", joinType = "left", mappings = { { left = "upper(shop.code)", right = "store" } } },
      },
      files = STORES,
      row = { shop = { code = "s1" } },
      becomes = { shop = { code = "s1" }, store = "S1", city = "上海" },
    },
  },
  ---@param options djlua.JoinOptions
  build = function(options)
    return native.planned(function(plan) require("djlua.join").add(plan, options) end)
  end,
}
