/* A letter to a judge is two varints and a key: how far its ordinal is past that of the split's
 * last letter to that judge, and the key's length plus one. In place of that, 0 says that the split
 * has itself found the row to repeat, and the judge only passes that on. An answer is an ordinal.
 */
#include "engine/spread/repeats.h"

#include "core/temp_file.h"
#include "core/varint.h"
#include "operators/dedup/dedup.h"
#include "operators/dedup/sieve.h"

enum { RECENT_SLOTS = 1 << 14, RECENT_BYTES = 512 << 10, KEYS_AT_ONCE = 2048 };
enum { MAIL_SHARE = 8 /* of a judge's memory, one part in so many */ };

static size_t memory_of(const Resources *resources) {
    return resources_memory(resources, "DJLUA_GROUP_BYTES");
}

/* What an asker and an answerer share. */
typedef struct {
    Operator base;
    const Operator *dedup;
    uint64_t seed;
    Likeness seen;
} KeyReader;

static Status prepare_keys(Operator *base, Batch *batch, Error *error) {
    const KeyReader *self = (KeyReader *)base;
    KeyList *list = batch->prepared = ARENA_ARRAY(&batch->arena, KeyList, 1);
    *list = dedup_keys(self->dedup, batch);
    keys_hash(list->keys, list->count, self->seed);
    return OK;
}

/* Gives the ordinal of the batch's first row. */
static uint64_t take_likeness(Likeness *seen, const Batch *batch) {
    const KeyList *list = batch->prepared;
    uint64_t first = seen->rows, digest = seen->digest;
    for (const Key *key = list->keys; key < list->keys + list->count; key++) {
        digest = (digest ^ ((first + key->row) << 32 | key->hash)) * 0x9e3779b97f4a7c15u;
        digest ^= digest >> 29;
    }
    *seen = (Likeness){first + batch->rows, digest};
    return first;
}

/* Some of the last keys, few enough to stay in the cache. A hot key is always among them. */
typedef struct {
    struct {
        uint32_t hash, place; /* in the store, from 1; or 0 */
    } slots[RECENT_SLOTS];
    Buffer store;
} Recent;

static bool recent_repeats(Recent *recent, const Key *key) {
    size_t length = key->text.length, index = key->hash % RECENT_SLOTS;
    uint32_t start = recent->slots[index].place - 1;
    /* No key is the start of another, so the store needs no lengths. */
    if (UNLIKELY(recent->slots[index].hash == key->hash) && recent->slots[index].place &&
        start + length <= recent->store.length &&
        memcmp(recent->store.bytes + start, key->text.bytes, length) == 0)
        return true;
    if (UNLIKELY(recent->store.length > RECENT_BYTES)) {
        memset(recent->slots, 0, sizeof recent->slots);
        recent->store.length = 0;
    }
    recent->slots[index].hash = key->hash;
    recent->slots[index].place = (uint32_t)recent->store.length + 1;
    buffer_append(&recent->store, key->text);
    return false;
}

typedef struct {
    KeyReader reader;
    Mailbag mailbag;
    uint32_t own_judge;
    uint64_t *last_sent; /* by judge */
    Recent recent;
} Asker;

static Status ask_in_order(Operator *base, Batch *batch, Error *error) {
    Asker *self = (Asker *)base;
    const KeyList *list = batch->prepared;
    uint64_t first = take_likeness(&self->reader.seen, batch);
    for (const Key *key = list->keys; key < list->keys + list->count; key++) {
        bool repeats = recent_repeats(&self->recent, key);
        uint32_t judge =
            repeats ? self->own_judge : mailbag_partition_of(&self->mailbag, key->hash);
        Buffer *bag = &self->mailbag.bags[judge];
        char *end = buffer_reserve(bag, (size_t)2 * VARINT_SIZE + key->text.length);
        end = varint_write(end, first + key->row - self->last_sent[judge]);
        end = varint_write(end, repeats ? 0 : key->text.length + 1);
        buffer_commit(bag, repeats ? end : mempcpy(end, key->text.bytes, key->text.length));
        self->last_sent[judge] = first + key->row;
        TRY(mailbag_close_letter(&self->mailbag, judge, error));
    }
    return OK;
}

static void asker_close(Operator *base) {
    Asker *self = (Asker *)base;
    mailbag_free(&self->mailbag);
    memory_free(self->last_sent);
    buffer_free(&self->recent.store);
}

Operator *repeats_asker_new(const Operator *dedup, const Post *keys, uint32_t split, uint64_t seed,
                            const Resources *resources) {
    Asker *self = NEW(Asker);
    self->reader = (KeyReader){
        .base = {.apply = prepare_keys, .apply_in_order = ask_in_order, .close = asker_close},
        .dedup = dedup,
        .seed = seed};
    self->mailbag = mailbag_of(*keys, memory_of(resources));
    self->own_judge = split % keys->partitions;
    self->last_sent = NEW_ARRAY(uint64_t, keys->partitions);
    return &self->reader.base;
}

Status repeats_asker_finish(Operator *asker, Likeness *likeness, Error *error) {
    *likeness = ((KeyReader *)asker)->seen;
    return mailbag_send_all(&((Asker *)asker)->mailbag, error);
}

/* The keys that the sieve takes for a batch. Only this much of it waits on disk if it is deferred.
 */
typedef struct {
    uint32_t split, count;
    uint64_t ordinals[KEYS_AT_ONCE];
} Lot;

typedef struct {
    Sieve sieve;
    Mailbag mailbag;
    const char *temp_folder;
    TempFile *deferred;
    uint64_t ordinal; /* of the last letter */
    Lot lot;
    Key keys[KEYS_AT_ONCE];
    uint32_t rows[KEYS_AT_ONCE];
} Judge;

static void answer(Judge *self, uint64_t ordinal) {
    Buffer *bag = &self->mailbag.bags[self->lot.split];
    buffer_commit(bag, varint_write(buffer_reserve(bag, VARINT_SIZE), ordinal));
}

static void answer_row(void *context, Batch *batch, uint32_t row) {
    Judge *self = context;
    answer(self, self->lot.ordinals[row]);
}

static Batch batch_of_lot(Judge *self) {
    return (Batch){.rows = self->lot.count, .live = self->rows, .live_count = self->lot.count};
}

static Status judge_lot(Judge *self, Error *error) {
    Batch batch = batch_of_lot(self);
    KeyList list = {self->keys, self->lot.count};
    sieve_hash(&self->sieve, list);
    TRY(sieve_judge(&self->sieve, &batch, list, error));
    if (batch.deferred) {
        size_t size = offsetof(Lot, ordinals) + sizeof(uint64_t) * self->lot.count;
        if (!self->deferred) TRY(temp_file_open(self->temp_folder, &self->deferred, error));
        TRY(temp_file_append(self->deferred, (Text){(const char *)&self->lot, size}, error));
    }
    self->lot.count = 0;
    return mailbag_close_letter(&self->mailbag, self->lot.split, error);
}

static Status judge_frame(void *context, const FrameHead *head, Text letters, Error *error) {
    Judge *self = context;
    Lot *lot = &self->lot;
    if (head->origin != lot->split) self->ordinal = 0;
    lot->split = head->origin;
    for (const char *cursor = letters.bytes; cursor < text_end(letters);) {
        self->ordinal += varint_read(&cursor);
        size_t size = varint_read(&cursor);
        if (!size) {
            answer(self, self->ordinal);
            continue;
        }
        self->keys[lot->count] = (Key){.text = {cursor, size - 1}, .row = lot->count};
        lot->ordinals[lot->count++] = self->ordinal;
        cursor += size - 1;
        if (lot->count == KEYS_AT_ONCE) TRY(judge_lot(self, error));
    }
    return judge_lot(self, error);
}

static Status judge_deferred(Judge *self, Error *error) {
    TRY(sieve_settle(&self->sieve, error));
    for (uint64_t offset = 0; offset < temp_file_size(self->deferred);) {
        TRY(temp_file_read_at(self->deferred, offset, &self->lot, offsetof(Lot, ordinals), error));
        offset += offsetof(Lot, ordinals);
        size_t size = sizeof(uint64_t) * self->lot.count;
        TRY(temp_file_read_at(self->deferred, offset, self->lot.ordinals, size, error));
        offset += size;
        Batch batch = batch_of_lot(self);
        TRY(sieve_judge_settled(&self->sieve, &batch, error));
        TRY(mailbag_close_letter(&self->mailbag, self->lot.split, error));
    }
    return OK;
}

static Status judge_all(Judge *self, uint32_t keys, const Resources *resources, Error *error) {
    Resources rest = *resources;
    rest.memory -= rest.memory / MAIL_SHARE;
    TRY(sieve_start(&self->sieve, &rest, error));
    TRY(mail_read(self->mailbag.post.pipe, keys, judge_frame, self, error));
    if (self->deferred) TRY(judge_deferred(self, error));
    return mailbag_send_all(&self->mailbag, error);
}

Status repeats_judge(uint32_t keys, const Post *answers, const Resources *resources, Error *error) {
    Judge *self = NEW(Judge);
    self->sieve = (Sieve){.on_found = answer_row, .context = self};
    self->mailbag = mailbag_of(*answers, memory_of(resources) / MAIL_SHARE);
    self->temp_folder = resources->temp_folder;
    for (uint32_t row = 0; row < KEYS_AT_ONCE; row++) self->rows[row] = row;
    Status status = judge_all(self, keys, resources, error);
    sieve_close(&self->sieve);
    mailbag_free(&self->mailbag);
    temp_file_close(self->deferred);
    memory_free(self);
    return status;
}

typedef struct {
    KeyReader reader;
    Likeness asked;
    RowSet repeats;
} Answerer;

static Status answer_in_order(Operator *base, Batch *batch, Error *error) {
    Answerer *self = (Answerer *)base;
    uint64_t first = take_likeness(&self->reader.seen, batch);
    if (self->reader.seen.rows > self->asked.rows) return OK; /* the answers will not hold */
    FOR_LIVE_ROWS (batch, row) {
        bool repeats;
        TRY(row_set_has(&self->repeats, first + row, &repeats, error));
        if (repeats) dedup_mark_repeat(self->reader.dedup, batch, row);
    }
    return OK;
}

static void answerer_close(Operator *base) { row_set_close(&((Answerer *)base)->repeats); }

Operator *repeats_answerer_new(const Operator *dedup, uint64_t seed, const Likeness *asked) {
    Answerer *self = NEW(Answerer);
    self->reader = (KeyReader){
        .base = {.apply = prepare_keys, .apply_in_order = answer_in_order, .close = answerer_close},
        .dedup = dedup,
        .seed = seed};
    self->reader.base.keeps_state = true;
    self->asked = *asked;
    return &self->reader.base;
}

static Status take_answers(void *repeats, const FrameHead *head, Text answers, Error *error) {
    for (const char *cursor = answers.bytes; cursor < text_end(answers);)
        TRY(row_set_add(repeats, varint_read(&cursor), error));
    return OK;
}

Status repeats_answerer_read(Operator *answerer, FramePipe *pipe, uint32_t answers,
                             const Resources *resources, Error *error) {
    enum { LEAST_BUFFERED = 2 << 10, MOST_BUFFERED = 1 << 20 };
    Answerer *self = (Answerer *)answerer;
    size_t memory = MAX(memory_of(resources) / 2, LEAST_BUFFERED);
    TRY(row_set_open(&self->repeats, self->asked.rows, resources->temp_folder,
                     MIN(memory, MOST_BUFFERED), memory, error));
    TRY(mail_read(pipe, answers, take_answers, &self->repeats, error));
    return row_set_seal(&self->repeats, error);
}

bool repeats_answers_hold(const Operator *answerer) {
    const Answerer *self = (const Answerer *)answerer;
    return self->reader.seen.rows == self->asked.rows &&
           self->reader.seen.digest == self->asked.digest;
}
