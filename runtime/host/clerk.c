#include "host/clerk.h"

#include "core/memory.h"
#include "host/state.h"
#include <stdio.h>

typedef struct {
    Clerk clerk;
    lua_State *lua;
} LuaClerk;

static bool serve(Clerk *clerk, const char *verb, Exchange *exchange) {
    lua_State *lua = ((LuaClerk *)clerk)->lua;
    lua_pushlightuserdata(lua, exchange);
    bool has_failed = state_call(lua, "djlua.console.http", verb, 1, 0);
    if (has_failed) {
        const char *message = lua_tostring(lua, -1);
        fprintf(stderr, "djlua: %s\n", message ? message : "unknown Lua error");
    }
    lua_settop(lua, 0);
    return !has_failed;
}

static void dismiss(Clerk *clerk) {
    state_close(((LuaClerk *)clerk)->lua);
    memory_free(clerk);
}

Clerk *lua_clerk_new(void) {
    LuaClerk *self = NEW(LuaClerk);
    *self = (LuaClerk){{serve, dismiss}, state_new()};
    return &self->clerk;
}
