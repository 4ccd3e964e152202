local T = require "djlua.console.types"
local publishing = require "djlua.console.jobs.publishing"
local tables = require "djlua.tables"
local types = require "djlua.console.jobs.types"

local OF_REQUEST = { id = T.integer() }
local Decision = T.object { reply = types.Note }
local Policy = T.named("ApprovalPolicy", T.object { required = T.boolean { doc = "Unless a job says otherwise." } })

---@type djlua.Route[]
return {
  {
    method = "GET",
    path = "/api/approvals",
    name = "list_approvals",
    role = "viewer",
    summary = "Lists the requests to publish, the newest first.",
    query = T.paging { state = T.optional(types.RequestState), job = T.optional(T.integer()) },
    reply = T.page(types.Approval),
    handle = function(request) return publishing.requests(request.query) end,
  },
  {
    method = "GET",
    path = "/api/approvals/{id}",
    name = "get_approval",
    role = "viewer",
    summary = "Gives a request, with what it changes in the job.",
    params = OF_REQUEST,
    reply = T.named("ApprovalDetail", T.object(tables.merge(types.APPROVAL, { changes = types.Changes }))),
    handle = function(request) return publishing.request_in_full(request.params.id) end,
  },
  {
    method = "POST",
    path = "/api/approvals/{id}/effect",
    name = "try_approval",
    role = "editor",
    summary = "Tries the requested version, and compares its rows with those of the one that it would replace.",
    slow = true,
    params = OF_REQUEST,
    body = T.object {
      sample = T.optional(T.integer()),
      step = T.optional(T.string()),
      params = types.Params,
      rows = types.Rows,
    },
    reply = types.Trial,
    handle = publishing.effect,
  },
  {
    method = "POST",
    path = "/api/approvals/{id}/approve",
    name = "approve",
    role = "admin",
    summary = "Publishes the requested version, if it is still valid.",
    slow = true,
    params = OF_REQUEST,
    body = Decision,
    reply = types.Approval,
    handle = publishing.approve,
  },
  {
    method = "POST",
    path = "/api/approvals/{id}/decline",
    name = "decline",
    role = "admin",
    summary = "Declines a request.",
    params = OF_REQUEST,
    body = Decision,
    reply = types.Approval,
    handle = function(request) return publishing.turn_down(request, "declined") end,
  },
  {
    method = "POST",
    path = "/api/approvals/{id}/withdraw",
    name = "withdraw",
    role = "editor",
    summary = "Withdraws a request of yours.",
    params = OF_REQUEST,
    reply = types.Approval,
    handle = function(request) return publishing.turn_down(request, "withdrawn") end,
  },
  {
    method = "GET",
    path = "/api/approval-policy",
    name = "get_approval_policy",
    role = "viewer",
    summary = "Tells whether an editor's change needs an admin's approval.",
    reply = Policy,
    handle = publishing.policy,
  },
  {
    method = "PUT",
    path = "/api/approval-policy",
    name = "set_approval_policy",
    role = "admin",
    summary = "Sets whether an editor's change needs an admin's approval.",
    body = Policy,
    reply = Policy,
    handle = publishing.set_policy,
  },
}
