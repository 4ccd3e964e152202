/* Dirty records as a table for people: the rows' own fields, and then what is said of them. */
#pragma once

#include "engine/replay/records.h"

/* `rows` is from replay_source_open. The sink has its fields, and then one for each of `parts`.
 * RECORD_RAW stands for the text of a record that did not parse. */
API Status dirty_flatten(Source *rows, const int *parts, int part_count, Sink *sink, Error *error);
