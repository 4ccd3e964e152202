#include "console/dirty/sieve.h"

#include "console/dirty/seek.h"
#include "core/civil.h"

static Status malformed(Error *error) { return FAIL(error, "a block of the index is malformed"); }

static uint32_t count_kinds(const Cell *kinds) {
    return (uint32_t)MIN(kinds->length / sizeof(DirtyKind), DIRTY_BLOCK_RECORDS);
}

/* SQLite does not align a blob. */
static DirtyKind kind_at(const Cell *kinds, uint32_t index) {
    DirtyKind kind;
    memcpy(&kind, kinds->bytes + index * sizeof kind, sizeof kind);
    return kind;
}

static DirtyMember member_at(const Cell *members, uint32_t index) {
    DirtyMember member;
    memcpy(&member, members->bytes + index * sizeof member, sizeof member);
    return member;
}

static int64_t day_of(const DirtySieve *self, const DirtyKind *kind) {
    int64_t utc = (int64_t)kind->quarter * DIRTY_QUARTER_SECONDS;
    return MIN(MAX(utc + zone_offset(self->zone, utc), 0) / DAY, DIRTY_DAYS - 1);
}

/* A bit for each facet whose filter it fails. */
static uint32_t misses_of(const DirtySieve *self, const DirtyKind *kind) {
    uint32_t misses = 0;
    for (int facet = 0; facet < FACETS; facet++) {
        if (self->wanted[facet] == DIRTY_ANY) continue;
        int64_t value = facet == FACET_DAY ? day_of(self, kind) : kind->labels[facet];
        misses |= (uint32_t)(value != self->wanted[facet]) << facet;
    }
    return misses;
}

bool dirty_sieve_concerns(const DirtySieve *self, const Cell *kinds, int misses) {
    for (uint32_t i = 0; i < count_kinds(kinds); i++) {
        DirtyKind kind = kind_at(kinds, i);
        if (__builtin_popcount(misses_of(self, &kind)) <= misses) return true;
    }
    return false;
}

/* Picks the records that have the text, whatever their kinds. */
static Status pick_by_text(DirtySieve *self, uint32_t kind_count, const Cell *contents,
                           Error *error) {
    const char *(*seek)(Text, Text) = SIMD_PICK(dirty_seek);
    const Cell *members = &contents[0], *words = &contents[1];
    uint32_t count = (uint32_t)MIN(members->length / sizeof(DirtyMember), DIRTY_BLOCK_RECORDS);
    Text sought = buffer_text(&self->sought);
    self->picked_count = 0;
    for (uint32_t index = 0, from = 0; index < count; index++) {
        if (sought.length) {
            if (from >= words->length) break;
            const char *found = seek((Text){words->bytes + from, words->length - from}, sought);
            if (!found) break;
            while (index < count && member_at(members, index).words_end <= found - words->bytes)
                index++;
            if (index == count) return malformed(error);
        }
        DirtyMember member = member_at(members, index);
        if (member.kind >= kind_count) return malformed(error);
        self->picked[self->picked_count++] = index;
        from = member.words_end;
    }
    return OK;
}

static Status count_kind(DirtySieve *self, const DirtyKind *kind, uint32_t count, Error *error) {
    uint32_t misses = misses_of(self, kind);
    if (!misses) self->total += count;
    if (!(misses & ~(1U << FACET_DAY))) self->days[day_of(self, kind)] += count;
    for (uint32_t facet = 0; facet < FACET_DAY; facet++) {
        if (misses & ~(1U << facet)) continue;
        if (kind->labels[facet] >= self->label_count) return malformed(error);
        DirtyTally *tally = &self->tallies[kind->labels[facet]];
        *tally = (DirtyTally){tally->count + count, facet};
    }
    return OK;
}

Status dirty_sieve_count(DirtySieve *self, const Cell *kinds, const Cell *contents, Error *error) {
    uint32_t kind_count = count_kinds(kinds), found[DIRTY_BLOCK_RECORDS];
    bool has_text = self->sought.length > 0;
    if (has_text) {
        TRY(pick_by_text(self, kind_count, contents, error));
        memset(found, 0, kind_count * sizeof *found);
        for (uint32_t i = 0; i < self->picked_count; i++)
            found[member_at(contents, self->picked[i]).kind]++;
    }
    for (uint32_t i = 0; i < kind_count; i++) {
        DirtyKind kind = kind_at(kinds, i);
        uint32_t count = has_text ? found[i] : kind.count;
        if (count) TRY(count_kind(self, &kind, count, error));
    }
    return OK;
}

Status dirty_sieve_pick(DirtySieve *self, const Cell *kinds, const Cell *contents, Error *error) {
    uint32_t kind_count = count_kinds(kinds), kept = 0;
    bool passes[DIRTY_BLOCK_RECORDS];
    for (uint32_t i = 0; i < kind_count; i++) {
        DirtyKind kind = kind_at(kinds, i);
        passes[i] = !misses_of(self, &kind);
    }
    TRY(pick_by_text(self, kind_count, contents, error));
    for (uint32_t i = 0; i < self->picked_count; i++)
        if (passes[member_at(contents, self->picked[i]).kind])
            self->picked[kept++] = self->picked[i];
    self->picked_count = kept;
    return OK;
}
