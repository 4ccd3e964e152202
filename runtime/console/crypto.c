#include "console/crypto.h"

#include "core/library.h"
#include <sodium.h>

#define SODIUM_FUNCTIONS(F)                                                                        \
    F(sodium_init)                                                                                 \
    F(sodium_memcmp)                                                                               \
    F(randombytes_buf)                                                                             \
    F(crypto_secretbox_easy)                                                                       \
    F(crypto_secretbox_open_easy)                                                                  \
    F(crypto_pwhash_argon2id_str)                                                                  \
    F(crypto_pwhash_argon2id_str_verify)

LIBRARY_DECLARE(Sodium, sodium, SODIUM_FUNCTIONS);
LIBRARY_DEFINE(Sodium, sodium, SODIUM_FUNCTIONS, "libsodium.so.23", "libsodium23");

enum { NONCE = crypto_secretbox_NONCEBYTES };

_Static_assert(SEAL_KEY_SIZE == crypto_secretbox_KEYBYTES, "the key's size");
_Static_assert(SEAL_OVERHEAD == NONCE + crypto_secretbox_MACBYTES, "the nonce and the tag");
_Static_assert(PASSWORD_HASH_SIZE == crypto_pwhash_argon2id_STRBYTES, "the hash's size");

Status seal_load(Error *error) {
    TRY(library_load(&sodium_library, error));
    return sodium.sodium_init() < 0 ? FAIL(error, "cannot start libsodium") : OK;
}

void seal_random(char *bytes, size_t length) { sodium.randombytes_buf(bytes, length); }

bool seal_same(const char *a, const char *b, size_t length) {
    return sodium.sodium_memcmp(a, b, length) == 0;
}

void seal_close(const char *key, const char *plain, size_t length, char *sealed) {
    uint8_t *nonce = (uint8_t *)sealed;
    sodium.randombytes_buf(nonce, NONCE);
    sodium.crypto_secretbox_easy(nonce + NONCE, (const uint8_t *)plain, length, nonce,
                                 (const uint8_t *)key);
}

bool seal_open(const char *key, const char *sealed, size_t length, char *plain) {
    const uint8_t *nonce = (const uint8_t *)sealed;
    return length >= SEAL_OVERHEAD &&
           sodium.crypto_secretbox_open_easy((uint8_t *)plain, nonce + NONCE, length - NONCE, nonce,
                                             (const uint8_t *)key) == 0;
}

Status password_hash(const char *password, size_t length, char *hash, Error *error) {
    if (sodium.crypto_pwhash_argon2id_str(hash, password, length,
                                          crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                          crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) != 0)
        return FAIL(error, "there is too little memory to hash a password");
    return OK;
}

bool password_matches(const char *hash, const char *password, size_t length) {
    return sodium.crypto_pwhash_argon2id_str_verify(hash, password, length) == 0;
}
