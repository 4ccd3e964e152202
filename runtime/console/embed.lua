-- Build step: writes the C table of assets.h to standard output. The assembler takes in the bytes, which is quick.
--   luajit embed.lua FOLDER GZIPPED_FOLDER [PATH...]

local folder, gzipped_folder, rows = arg[1], arg[2], {}

---@param symbol string
---@param path string
---@return integer size
local function include(symbol, path)
  local file = assert(io.open(path, "rb"))
  local size = file:seek "end"
  file:close()
  print(([[__asm__(".pushsection .rodata\n%s: .incbin \"%s\"\n.popsection");]]):format(symbol, path))
  print(('extern const char %s[] __attribute__((visibility("hidden")));'):format(symbol))
  return size
end

print '#include "console/assets.h"'
for i = 3, #arg do
  local path = assert(arg[i]:match "^%.(/[%w_./@-]+)$", "a file of the app has a name that needs escapes")
  local size, gzipped_size =
    include("plain" .. i, folder .. path), include("gzipped" .. i, gzipped_folder .. path .. ".gz")
  rows[#rows + 1] = ('{"%s", plain%d, gzipped%d, %d, %d},\n'):format(path, i, i, size, gzipped_size)
end
print(("static const ConsoleAsset assets[] = {\n%s{0}};"):format(table.concat(rows)))
print "const ConsoleAsset *console_assets(void) { return assets; }"
