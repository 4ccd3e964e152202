-- In a child: writes all the records that a filter selects to a file.
local ffi = require "ffi"
local C = require "djlua.c"
local Endpoint = require "djlua.plan.endpoint"
local Records = require "djlua.replay.records"
local Sieve = require "djlua.console.dirty.sieve"
local endpoints = require "djlua.replay.endpoints"
local fault = require "djlua.fault"
local index = require "djlua.console.dirty.index"
local keeper = require "djlua.console.dirty.keeper"
local refuse = require "djlua.console.refuse"
local rows = require "djlua.console.dirty.rows"
local status = require "djlua.console.dirty.status"

local CSV_COLUMNS = { "reason", "field", "rule", "job", "run", "step", "source", "position", "time", "raw" }

---@alias djlua.SinkOpener fun(schema: any, options: table): any

---@type table<string, fun(scope: djlua.Scope, records: djlua.Records, open: djlua.SinkOpener)>
local WRITERS = {}

---@param scope djlua.Scope
---@return any
local function new_schema(scope) return scope:hold(ffi.new "Schema", C.schema_free) end

function WRITERS.csv(scope, records, open)
  local source, schema = records:open_rows(scope, ffi.new "Schema"), new_schema(scope)
  for i = 0, source.schema.count - 1 do
    C.schema_add(schema, source.schema.fields[i].name, source.schema.fields[i].type)
  end
  local parts, text = ffi.new("int[?]", #CSV_COLUMNS), ffi.new("Type", { kind = C.TYPE_TEXT })
  for i, part in ipairs(CSV_COLUMNS) do
    local name = "dirty_" .. part
    while C.schema_find(schema, name) ~= nil do
      name = name .. "_"
    end
    C.schema_add(schema, name, text)
    parts[i - 1] = C["RECORD_" .. part:upper()]
  end
  fault.call(nil, C.dirty_flatten, source, parts, #CSV_COLUMNS, open(schema, { spreadsheet = true, bom = true }))
end

function WRITERS.jsonl(scope, records, open)
  local schema = new_schema(scope)
  C.dirty_schema(schema, records:open_rows(scope, ffi.new("Schema", { has_extras = true })))
  fault.call(nil, C.records_write, records.handle, open(schema, {}))
end

function WRITERS.xlsx(scope, records, open)
  local source, schema = records:open_rows(scope, ffi.new "Schema"), new_schema(scope)
  C.dirty_returned_schema(schema, source.schema)
  local sink, problem = open(schema, {}), ffi.new "Error" --[[@as any]]
  if C.records_return(source, sink, problem) == C.OK then return end
  local message = ffi.string(problem.message)
  if not message:find "32,?767" then fault.fail("%s", message) end
  refuse(422, "dirty_too_long", "A value is too long for a workbook's cell. Download CSV or JSON Lines.")
end

---@param order { filter: djlua.DirtyFilter, format: "csv"|"jsonl"|"xlsx", path: string, is_partial: boolean? }
---@return { count: integer }
return function(order)
  keeper.update()
  return index.read(function(db, scope)
    if not order.is_partial then status.insist_on_whole(db, order.filter.job) end
    local sieve, records, count = Sieve.new(scope, db, order.filter), Records.new(scope), 0
    local block, picked = scope:hold(ffi.new "DirtyBlock", C.dirty_block_free), sieve.handle
    for id in sieve:blocks() do
      rows.load(db, block, id)
      fault.call(nil, C.dirty_block_copy, block, picked.picked, picked.picked_count, records.handle)
      count = count + picked.picked_count
    end
    local sink
    WRITERS[order.format](scope, records, function(schema, options)
      options.format = order.format
      sink = endpoints.with(Endpoint.of_file(order.path), { options = options }):open_sink(scope, schema)
      return sink
    end)
    fault.call(nil, sink.finish, sink)
    fault.call(nil, sink.publish, sink)
    return { count = count }
  end) --[[@as table]]
end
