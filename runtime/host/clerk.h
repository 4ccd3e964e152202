/* The Lua state behind a Clerk. */
#pragma once

#include "console/clerks.h"

Clerk *lua_clerk_new(void);
