-- Serves the web app that the program carries.
local ffi = require "ffi"
local C = require "djlua.c"
local refuse = require "djlua.console.refuse"
local sealing = require "djlua.console.sealing"

local app = {}

local TYPES = {
  js = "text/javascript",
  css = "text/css",
  json = "application/json",
  svg = "image/svg+xml",
  png = "image/png",
  ico = "image/x-icon",
  woff2 = "font/woff2",
  txt = "text/plain",
}

-- The nonce is for the styles that the code editor makes. No script has one.
local POLICY = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self' data:; "
  .. "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

local WITHOUT_APP = [[
This djlua was built without the console's pages, because Node.js was missing.
Install Node.js 18 or later with npm, run make again, and restart djlua serve.

The API works as it is: /api/openapi.json describes it.
]]

local assets = {}
do
  local asset = C.console_assets()
  while asset.path ~= nil do
    assets[ffi.string(asset.path)], asset = asset, asset + 1
  end
end
local index = assets["/index.html"]

---@return boolean
function app.is_built() return index ~= nil end

---@param request djlua.Request
---@return djlua.Reply
local function page(request)
  if not index then return { status = 200, type = "text/plain", text = WITHOUT_APP } end
  local nonce = sealing.random(16)
  request.reply_headers["Content-Security-Policy"] = POLICY:format(nonce)
  return { status = 200, type = "text/html", text = (ffi.string(index.bytes, index.size):gsub("__CSP_NONCE__", nonce)) }
end

---@param request djlua.Request
---@return boolean
local function takes_gzip(request)
  local weight = (request.headers["accept-encoding"] or ""):match "%f[%w]gzip([^,]*)"
  return weight ~= nil and tonumber(weight:match "q=([%d.]+)" or "1") ~= 0
end

---A path that is no file is one of the app's own pages.
---@param request djlua.Request
---@return djlua.Reply
function app.serve(request)
  local asset, headers = assets[request.path], request.reply_headers
  local is_named_by_content = request.segments[1] == "assets"
  if not asset and (is_named_by_content or request.path == "/favicon.ico") then refuse.missing "file" end
  if not asset or request.path == "/index.html" then return page(request) end
  local is_gzipped = asset.gzipped_size < asset.size and takes_gzip(request)
  headers["Cache-Control"] = is_named_by_content and "public, max-age=31536000, immutable" or "no-cache"
  headers["Content-Encoding"], headers.Vary = is_gzipped and "gzip" or nil, "Accept-Encoding"
  return {
    status = 200,
    type = TYPES[request.path:match "%.(%w+)$"] or "application/octet-stream",
    text = is_gzipped and ffi.string(asset.gzipped, asset.gzipped_size) or ffi.string(asset.bytes, asset.size),
  }
end

return app
