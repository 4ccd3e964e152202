#include "core/error.h"
#include "host/clerk.h"
#include "host/state.h"
#include "host/steward.h"
#include <signal.h>
#include <stdio.h>

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit is then an error to report, with the drafts removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    steward_set_maker(lua_steward_new);
    clerk_set_maker(lua_clerk_new);
    lua_State *lua = state_new();
    lua_createtable(lua, argc, 1);
    for (int i = 0; i < argc; i++) {
        lua_pushstring(lua, argv[i]);
        lua_rawseti(lua, -2, i);
    }
    int status = FAILED;
    if (state_call(lua, "djlua.cli", "main", 1, 1) == 0) status = (int)lua_tointeger(lua, -1);
    else fprintf(stderr, "djlua: %s\n", lua_tostring(lua, -1));
    state_close(lua);
    return status;
}
