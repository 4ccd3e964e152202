#include "console/dirty/flat.h"

#include "engine/replay/scan.h"

typedef struct {
    Source *rows;
    const int *parts;
    int part_count;
    Sink *sink;
    Batch out;
} Flattening;

static Cell cell_of_part(const Record *record, int part) {
    Text text = record->parts[part];
    return text.bytes && part != RECORD_RAW ? cell_of_text(text) : (Cell){.kind = CELL_NULL};
}

static Status flatten_batch(void *context, Batch *batch, Error *error) {
    Flattening *self = context;
    Batch *out = &self->out;
    int own = self->rows->schema.count;
    batch_start(out, batch->rows, own + self->part_count);
    out->block.source = batch->block.source;
    for (uint32_t row = 0; row < batch->rows; row++) {
        Record record;
        replay_source_record(self->rows, batch, row, &record);
        for (int i = 0; i < own; i++) out->columns[i][row] = batch->columns[i][row];
        for (int i = 0; i < self->part_count; i++)
            out->columns[own + i][row] = cell_of_part(&record, self->parts[i]);
        batch_add_row(out, batch->positions[row]);
    }
    for (const Rejection *one = batch->rejections; one < batch->rejections + batch->rejection_count;
         one++)
        for (int i = 0; i < self->part_count; i++)
            if (one->unparsed.bytes && self->parts[i] == RECORD_RAW)
                out->columns[own + i][one->row] = cell_of_text(one->unparsed);
    return scan_send(self->sink, out, error);
}

Status dirty_flatten(Source *rows, const int *parts, int part_count, Sink *sink, Error *error) {
    Flattening self = {rows, parts, part_count, sink, {.tally = &(Tally){0}, .rule = RULE_WRITE}};
    Status status = scan_source(rows, flatten_batch, &self, error);
    batch_free(&self.out);
    return status;
}
