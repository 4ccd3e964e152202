/* Whole hashes, for the console. The options are those of a redis:// endpoint. */
#pragma once

#include "core/options.h"

/* Adds the name of each hash that matches the glob as a key, perhaps twice, until there are over
 * `most`. It may stop early in a database of millions of keys: `*is_whole` says. */
API Status redis_list_hashes(const Options *options, const char *glob, int most, Options *names,
                             bool *is_whole, Error *error);
/* In one transaction, so the hash is never part old and part new. With no entries it is deleted. */
API Status redis_replace_hash(const Options *options, const char *hash, const Options *entries,
                              Error *error);
