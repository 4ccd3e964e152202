/* The files of the web app that the program carries. The build writes the table (embed.lua). */
#pragma once

#include "core/base.h"

typedef struct {
    const char *path; /* as "/index.html"; NULL after the last */
    const char *bytes, *gzipped;
    size_t size, gzipped_size;
} ConsoleAsset;

API const ConsoleAsset *console_assets(void);
