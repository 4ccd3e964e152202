/* Holds a filter against the blocks of the index, one at a time: to count, or to pick records.
 *
 * Text is sought by reading all the words. That takes some tens of milliseconds for a million rows,
 * finds one Chinese character as surely as ten, and needs no index of its own to be built. */
#pragma once

#include "console/dirty/block.h"
#include "core/zone.h"

enum { DIRTY_ANY = -1, DIRTY_DAYS = 1 << 16 };

typedef struct {
    uint32_t count, facet;
} DirtyTally;

typedef struct {
    int64_t wanted[FACETS]; /* a label, a day since 1970, or DIRTY_ANY */
    const Zone *zone;       /* of the days */
    Buffer sought;          /* folded; it may be empty */

    /* For counting. A facet's own filter is left out of its counts, so they show the choices. */
    DirtyTally *tallies; /* by label */
    uint32_t label_count;
    uint32_t *days; /* DIRTY_DAYS of them */
    uint32_t total;

    /* For picking. */
    uint32_t picked[DIRTY_BLOCK_RECORDS], picked_count;
} DirtySieve;

/* Whether any of these kinds fails at most that many of the facets' filters. */
API bool dirty_sieve_concerns(const DirtySieve *sieve, const Cell *kinds, int misses);
/* `contents` is the members and then the words, and is needed only if text is sought. */
API Status dirty_sieve_count(DirtySieve *sieve, const Cell *kinds, const Cell *contents,
                             Error *error);
/* Here the members are always needed. */
API Status dirty_sieve_pick(DirtySieve *sieve, const Cell *kinds, const Cell *contents,
                            Error *error);
