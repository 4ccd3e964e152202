-- Whole files under one root: a local folder, s3://bucket/prefix or webhdfs://host:port/path.
--
-- A path is relative to the root and is never escaped; "" is the root itself. A failure is raised as a fault that names
-- the file. runtime/connectors/storage/storage.h has the promises.
local ffi = require "ffi"
local C = require "djlua.c"
local Scope = require "djlua.scope"
local fault = require "djlua.fault"

---@class djlua.StoredFile
---@field path string
---@field size integer
---@field modified integer Milliseconds since 1970, by the storage's clock.

---@class djlua.Storage
---@field handle any C's Storage.
---@field root string Its URL or path, with no slash at the end.
---@field is_local boolean
local Storage = {}
Storage.__index = Storage

---@param path string
---@return string
local function checked(path)
  if path:find "%z" then fault.fail("a path may not hold a NUL: %q", path) end
  return path
end

---@param path string
---@param file any
---@return djlua.StoredFile
local function stored_file(path, file)
  return { path = path, size = tonumber(file.size), modified = tonumber(file.modified) }
end

---@param url string
---@return boolean
function Storage.is_remote(url) return C.storage_url_is_remote(url) end

---Sends nothing, and makes nothing.
---@param url string
---@param options? table<string, any> An endpoint's. Those that are not about storage are ignored.
---@return djlua.Storage
function Storage.open(url, options)
  local self, opened = setmetatable({}, Storage), ffi.new "Storage *[1]"
  Scope.within(function(scope)
    local settings = {}
    for name, value in pairs(options or {}) do
      if type(value) == "string" or type(value) == "number" or type(value) == "boolean" then settings[name] = value end
    end
    scope:hold(opened, function() self.handle = opened[0] ~= nil and ffi.gc(opened[0], C.storage_close) or nil end)
    fault.call(nil, C.storage_open, checked(url), scope:options(settings), opened)
  end)
  self.root, self.is_local = self:url "", C.storage_is_local(self.handle)
  return self
end

---Removes the copies that `fetch` made. The collector does it too.
function Storage:close()
  if self.handle then C.storage_close(ffi.gc(self.handle, nil)) end
  self.handle = nil
end

---@param path string
---@return string # If the storage is local, a path.
function Storage:url(path)
  local arena = ffi.new "Arena"
  local url = ffi.string(C.storage_url(self.handle, checked(path), arena))
  C.arena_free(arena)
  return url
end

---@param path string
---@return string? bytes Unless it is absent.
function Storage:read(path)
  return Scope.within(function(scope)
    local found, bytes = ffi.new "bool[1]", scope:hold(ffi.new "Buffer" --[[@as any]], C.buffer_free)
    fault.call(nil, C.storage_read, self.handle, checked(path), found, bytes)
    return found[0] and (bytes.length > 0 and ffi.string(bytes.bytes, bytes.length) or "") or nil
  end)
end

---@param path string
---@return djlua.StoredFile? file Unless it is absent.
function Storage:stat(path)
  local found, file = ffi.new "bool[1]", ffi.new "StoredFile"
  fault.call(nil, C.storage_stat, self.handle, checked(path), found, file)
  return found[0] and stored_file(path, file) or nil
end

---The file appears whole and durable, in place of any other.
---@param path string
---@param bytes string
function Storage:put(path, bytes) fault.call(nil, C.storage_put, self.handle, checked(path), bytes, #bytes) end

---If this raises, the file may be there or not: keep whatever it refers to.
---@param path string
---@param bytes string
---@return boolean won Of all who try one path, exactly one does.
function Storage:put_if_absent(path, bytes)
  local won = ffi.new "bool[1]"
  fault.call(nil, C.storage_put_if_absent, self.handle, checked(path), bytes, #bytes, won)
  return won[0]
end

---Raises where `put_if_absent` cannot be trusted, which that does too. For a writer, before it reads any row.
function Storage:check_commits() fault.call(nil, C.storage_check_commits, self.handle) end

---@param storage djlua.Storage
---@param prefix string
---@param after string?
---@param is_shallow boolean
---@return { files: djlua.StoredFile[], folders: string[] }
local function listing_of(storage, prefix, after, is_shallow)
  return Scope.within(function(scope)
    local files, folders, listing = {}, {}, scope:hold(ffi.new "Listing" --[[@as any]], C.listing_free)
    fault.call(nil, C.storage_list, storage.handle, checked(prefix), after, is_shallow, listing)
    for i = 0, tonumber(listing.count) - 1 do
      files[i + 1] = stored_file(ffi.string(listing.files[i].path), listing.files[i])
    end
    for i = 0, listing.folders.count - 1 do
      folders[i + 1] = ffi.string(listing.folders.items[i].key):sub(1, -2)
    end
    return { files = files, folders = folders }
  end)
end

---The files at any depth whose paths start with `prefix`, hidden ones too, sorted by their bytes.
---@param prefix string It may end within a name.
---@param after? string Only paths that sort after this one.
---@param is_shallow? boolean Only those with no slash after the prefix.
---@return djlua.StoredFile[]
function Storage:list(prefix, after, is_shallow) return listing_of(self, prefix, after, is_shallow == true).files end

---What is directly in the root.
---@return { files: djlua.StoredFile[], folders: string[] }
function Storage:contents() return listing_of(self, "", nil, true) end

---A file that is absent is no failure.
---@param path string
function Storage:remove(path) fault.call(nil, C.storage_remove, self.handle, checked(path)) end

---A local path with the bytes of a file that never changes. A remote one is copied, once, and the copy lasts until
---`forget` or `close`.
---@param path string
---@return string
function Storage:fetch(path)
  return Scope.within(function(scope)
    local found, arena = ffi.new "const char *[1]", scope:hold(ffi.new "Arena", C.arena_free)
    fault.call(nil, C.storage_fetch, self.handle, checked(path), arena, found)
    return ffi.string(found[0])
  end)
end

---Removes the copy that `fetch` made, if it made one.
---@param path string
function Storage:forget(path) C.storage_forget(self.handle, checked(path)) end

---As `put`, with the bytes of a file of any storage, in bounded memory.
---@param from djlua.Storage
---@param from_path string
---@param path string
function Storage:copy_from(from, from_path, path)
  fault.call(nil, C.storage_copy, from.handle, checked(from_path), self.handle, checked(path))
end

---The same for a local file, which stays.
---@param local_path string
---@param path string
function Storage:upload(local_path, path)
  Scope.within(function(scope) self:copy_from(scope:hold(Storage.open(local_path), Storage.close), "", path) end)
end

---@param scope djlua.Scope It closes the input.
---@param path string
---@return any input C's, with `size` and `read_at`.
function Storage:input(scope, path)
  local name = checked(path)
  return scope:open(nil, "Input", C.storage_input, self.handle, name, nil)
end

---@param scope djlua.Scope It closes the output, which leaves nothing unless `Storage.publish` had it.
---@param path string
---@return any output C's.
function Storage:output(scope, path) return scope:open(nil, "Output", C.storage_output, self.handle, checked(path)) end

---@param output any It has been finished.
function Storage.publish(output) fault.call(nil, C.storage_publish, output) end

return Storage
