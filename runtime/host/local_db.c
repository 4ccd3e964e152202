#include "host/local_db.h"

#include "core/clock.h"
#include "core/memory.h"
#include <sqlite3.h>

enum { PAUSE = 2 /* milliseconds */, NANOS_PER_MILLI = 1000000 };

struct LocalDb {
    sqlite3 *handle;
    int64_t patience; /* nanoseconds */
};

static sqlite3_stmt *handle_of(LocalStatement *statement) { return (sqlite3_stmt *)statement; }

static Status fail(LocalDb *self, Error *error) {
    return FAIL(error, "%s", sqlite3_errmsg(self->handle));
}

static int wait_a_little(void *db, int tries) {
    LocalDb *self = db;
    if (self->patience <= 0) return false;
    uint64_t start = clock_nanoseconds();
    sqlite3_sleep(PAUSE);
    self->patience -= (int64_t)(clock_nanoseconds() - start);
    return true;
}

Status local_db_open(const char *path, bool writes, int wait, LocalDb **db, Error *error) {
    LocalDb *self = *db = NEW(LocalDb);
    local_db_set_wait(self, wait);
    int flags = writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    flags |= SQLITE_OPEN_NOMUTEX; /* a connection belongs to one Lua state */
    if (sqlite3_open_v2(path, &self->handle, flags, NULL) != SQLITE_OK) return fail(self, error);
    sqlite3_busy_handler(self->handle, wait_a_little, self);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    sqlite3_wal_hook(self->handle, NULL, NULL);
    return OK;
}

void local_db_set_wait(LocalDb *self, int wait) {
    self->patience = (int64_t)wait * NANOS_PER_MILLI;
}

void local_db_close(LocalDb *self) {
    for (sqlite3_stmt *left; self->handle && (left = sqlite3_next_stmt(self->handle, NULL));)
        sqlite3_finalize(left);
    sqlite3_close(self->handle);
    memory_free(self);
}

Status local_db_script(LocalDb *self, const char *sql, Error *error) {
    return sqlite3_exec(self->handle, sql, NULL, NULL, NULL) == SQLITE_OK ? OK : fail(self, error);
}

Status local_db_prepare(LocalDb *self, const char *sql, LocalStatement **statement, Error *error) {
    sqlite3_stmt *prepared;
    const char *rest;
    if (sqlite3_prepare_v2(self->handle, sql, -1, &prepared, &rest) != SQLITE_OK)
        return fail(self, error);
    *statement = (LocalStatement *)prepared;
    if (prepared && !rest[strspn(rest, " \t\n")]) return OK;
    return FAIL(error, "the SQL is not one statement");
}

static int bind(sqlite3_stmt *statement, int index, const Cell *cell) {
    switch (cell->kind) {
    case CELL_INTEGER: return sqlite3_bind_int64(statement, index, cell->integer);
    case CELL_FLOAT: return sqlite3_bind_double(statement, index, cell->real);
    case CELL_TEXT:
        return sqlite3_bind_text64(statement, index, cell->bytes, cell->length, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    case CELL_BYTES:
        return sqlite3_bind_blob64(statement, index, cell->length ? cell->bytes : "", cell->length,
                                   SQLITE_TRANSIENT);
    default: return sqlite3_bind_null(statement, index);
    }
}

Status local_db_bind(LocalDb *self, LocalStatement *statement, const Cell *values, int count,
                     Error *error) {
    sqlite3_stmt *handle = handle_of(statement);
    int wanted = sqlite3_bind_parameter_count(handle);
    if (count != wanted) return FAIL(error, "the SQL takes %d values, not %d", wanted, count);
    sqlite3_reset(handle);
    for (int i = 0; i < count; i++)
        if (bind(handle, i + 1, &values[i]) != SQLITE_OK) return fail(self, error);
    return OK;
}

Status local_db_step(LocalDb *self, LocalStatement *statement, int *columns, Error *error) {
    sqlite3_stmt *handle = handle_of(statement);
    int code = sqlite3_step(handle);
    /* Where waiting could deadlock, as when two change the journal's mode, SQLite gives up at once.
     * Outside a transaction the statement has then done nothing, and can start again. */
    while (code == SQLITE_BUSY && sqlite3_get_autocommit(self->handle)) {
        sqlite3_reset(handle);
        if (!wait_a_little(self, 0)) break;
        code = sqlite3_step(handle);
    }
    *columns = sqlite3_data_count(handle);
    return code == SQLITE_ROW || code == SQLITE_DONE ? OK : fail(self, error);
}

const char *local_db_column_name(LocalStatement *statement, int column) {
    return sqlite3_column_name(handle_of(statement), column);
}

static Cell cell_of_value(sqlite3_value *value) {
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return (Cell){.kind = CELL_NULL};
    case SQLITE_INTEGER: return cell_of_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return (Cell){.real = sqlite3_value_double(value), .kind = CELL_FLOAT};
    default: break;
    }
    Cell text = {.bytes = sqlite3_value_blob(value), .kind = CELL_TEXT};
    text.length = (uint32_t)sqlite3_value_bytes(value);
    return text;
}

void local_db_row(LocalStatement *statement, Cell *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] = cell_of_value(sqlite3_column_value(handle_of(statement), i));
}
