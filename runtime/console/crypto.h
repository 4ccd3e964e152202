/* The console's passwords, random tokens and sealed secrets, by libsodium. Thread-safe. */
#pragma once

#include "core/error.h"

enum { SEAL_KEY_SIZE = 32, SEAL_OVERHEAD = 40, PASSWORD_HASH_SIZE = 128 };

/* Before any of the others. */
API Status seal_load(Error *error);
API void seal_random(char *bytes, size_t length);
/* Takes the same time wherever they differ. */
API bool seal_same(const char *a, const char *b, size_t length);
/* XSalsa20 and Poly1305 under a random nonce. `sealed` is SEAL_OVERHEAD longer than `plain`. */
API void seal_close(const char *key, const char *plain, size_t length, char *sealed);
/* False if it was changed, or sealed with another key. */
API bool seal_open(const char *key, const char *sealed, size_t length, char *plain);

/* Argon2id. The text, of up to PASSWORD_HASH_SIZE bytes with its NUL, has the salt and costs. */
API Status password_hash(const char *password, size_t length, char *hash, Error *error);
API bool password_matches(const char *hash, const char *password, size_t length);
