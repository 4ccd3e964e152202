/* SQLite for the program's own records, as Lua uses it: see lua/djlua/sqlite.lua. A job's rows go
 * through connectors/sqlite instead. */
#pragma once

#include "core/cell.h"
#include "core/error.h"

typedef struct LocalDb LocalDb;
typedef struct LocalStatement LocalStatement;

/* It waits for others' locks for `wait` milliseconds in all. Closing never syncs: a write-ahead log
 * stays until it is checkpointed by hand. The caller closes `*db`, even if the call fails. */
API Status local_db_open(const char *path, bool writes, int wait, LocalDb **db, Error *error);
API void local_db_set_wait(LocalDb *db, int wait);
/* Frees its statements too, and rolls back what is not committed. */
API void local_db_close(LocalDb *db);
/* Any number of statements, with no parameters. */
API Status local_db_script(LocalDb *db, const char *sql, Error *error);

API Status local_db_prepare(LocalDb *db, const char *sql, LocalStatement **statement, Error *error);
/* Rewinds it, and copies a value for each parameter: null, an integer, a float, text or bytes. */
API Status local_db_bind(LocalDb *db, LocalStatement *statement, const Cell *values, int count,
                         Error *error);
/* `*columns` is 0 after the last row. */
API Status local_db_step(LocalDb *db, LocalStatement *statement, int *columns, Error *error);
/* The bytes of a name, and of a value, last until the next step. */
API const char *local_db_column_name(LocalStatement *statement, int column);
API void local_db_row(LocalStatement *statement, Cell *values, int count);
