/* Dirty records as the console's index keeps them: in blocks of one job, run and step, each stored
 * as four blobs that a query reads only as far as it must.
 *
 *   kinds     how many records have each rule, field, reason and time: all that counting needs
 *   members   for each record, its kind and where its words end
 *   words     the values of the rows, folded for searching, each followed by a NUL
 *   records   the records themselves, packed and compressed
 *
 * Numbers are in the machine's own byte order, since the index is only a cache. */
#pragma once

#include "core/text_map.h"
#include "engine/replay/records.h"

enum { DIRTY_BLOCK_RECORDS = 1024, DIRTY_QUARTER_SECONDS = 900 };

/* The first six are texts that the index has numbered, and are in the order of a record's parts. */
enum { FACET_JOB, FACET_RUN, FACET_STEP, FACET_RULE, FACET_FIELD, FACET_REASON, FACET_DAY, FACETS };

typedef struct {
    uint32_t labels[FACET_DAY];
    uint32_t quarter; /* of an hour since 1970, which lies in one day of any zone */
    uint32_t count;
} DirtyKind;

typedef struct {
    uint32_t words_end, kind;
} DirtyMember;

/* What Lua needs to label a kind, whose reasons are the same but for their numbers. */
typedef struct {
    uint32_t first, last; /* records */
    Text gist;            /* if the reasons also differ in the values that they quote */
    bool varies;          /* they are not all the same */
} DirtyKindNote;

/* A zeroed one is empty. */
typedef struct {
    uint32_t count, kind_count;
    int64_t started; /* the time of its first record */
    DirtyKind kinds[DIRTY_BLOCK_RECORDS];
    DirtyKindNote notes[DIRTY_BLOCK_RECORDS];
    DirtyMember members[DIRTY_BLOCK_RECORDS];
    uint32_t offsets[DIRTY_BLOCK_RECORDS]; /* of each record in `packed` */
    Buffer words, packed, compressed, key, folded;
    TextMap kind_of_key;
    Arena arena;
    void *compressor;
} DirtyBlock;

/* Takes the next records, from `*offset` on, and leaves the kinds' labels to the caller. A part
 * that a record lacks, as a workbook's do, is taken from `usual`. */
API Status dirty_block_fill(DirtyBlock *block, Records *records, uint64_t *offset,
                            const Record *usual, Error *error);
/* Makes the records of a stored block available to the next two. */
API Status dirty_block_load(DirtyBlock *block, const Cell *records, Error *error);
API void dirty_block_record(const DirtyBlock *block, uint32_t index, Record *record);
API Status dirty_block_copy(const DirtyBlock *block, const uint32_t *indexes, uint32_t count,
                            Records *out, Error *error);
API void dirty_block_free(DirtyBlock *block);

/* Appends text as it is searched: in lower case, and with full-width forms as ASCII. */
API void dirty_fold(Buffer *out, const char *bytes, size_t length, Buffer *scratch);
