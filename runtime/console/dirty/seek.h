#pragma once

#include "core/simd.h"
#include "core/text.h"

/* As memmem, for text that is not empty. The words need no padding. */
SIMD_DECLARE(const char *, dirty_seek, Text words, Text sought);
