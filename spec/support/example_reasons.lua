-- Prints the whole reason of each rejected example of the builtin rules, which itself declares only a part of it.
local examples = require "djlua.pack.examples"
local pack = require "djlua.pack"

for name in assert(io.popen "ls rules"):lines() do
  local one = pack.load(name)
  for _, maker in ipairs(one.makers) do
    for number, example in ipairs(maker.declaration.examples or {}) do
      if example.rejected then
        example.rejected = "\0" -- An example that does not hold tells what happened instead.
        print(assert(assert(examples.run(one, maker, number)):match "^the row was rejected: (.*)"))
      end
    end
  end
end
