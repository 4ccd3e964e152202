#include "console/dirty/seek.h"

/* Three bytes are compared at once, since in digits or in Chinese any two are common. */
const char *SIMD_NAME(dirty_seek)(Text words, Text sought) {
    size_t last = sought.length - 1, middle = last / 2, at = 0;
    for (; at + last + CHUNK <= words.length; at += CHUNK) {
        const char *start = words.bytes + at;
        uint64_t starts = chunk_equal(chunk_load(start), sought.bytes[0]) &
                          chunk_equal(chunk_load(start + middle), sought.bytes[middle]) &
                          chunk_equal(chunk_load(start + last), sought.bytes[last]);
        for (; starts; starts &= starts - 1) {
            const char *found = start + __builtin_ctzll(starts);
            if (memcmp(found, sought.bytes, sought.length) == 0) return found;
        }
    }
    return memmem(words.bytes + at, words.length - at, sought.bytes, sought.length);
}
