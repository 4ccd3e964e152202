/* ListObjectsV2, page by page. Keys come escaped, since XML cannot hold every one. */
#include "connectors/storage/s3/s3.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

static const char *unescape(Text key, Arena *arena) {
    char *plain = arena_take(arena, key.length + 1), *end = plain;
    for (const char *at = key.bytes; *at; at++) {
        if (*at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            *end++ = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *end++ = (char)(*at == '+' ? ' ' : *at);
        }
    }
    *end = '\0';
    return plain;
}

/* Of a time such as 2024-03-01T17:50:30.250Z. */
static bool read_time(const char *text, int64_t *milliseconds) {
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!rest) return false;
    *milliseconds = (int64_t)timegm(&parts) * 1000;
    if (*rest == '.')
        for (int64_t unit = 100; unit && byte_is_digit(*++rest); unit /= 10)
            *milliseconds += (*rest - '0') * unit;
    return true;
}

/* A key that ends with a slash is a console's way to show an empty folder. */
static Status take_page(const Options *page, const char *root, const ListQuery *query,
                        Listing *listing, Arena *arena, Error *error) {
    bool is_escaped = options_is(page, "EncodingType", "url");
    for (const Option *each = NULL; (each = options_next(page, "CommonPrefixes/Prefix", each));) {
        Text name = text_of(is_escaped ? unescape(each->value, arena) : each->value.bytes);
        if (text_starts_with(name, root))
            options_add(&listing->folders, name.bytes + strlen(root), "", 0);
    }
    const Option *key = NULL, *size = NULL, *time = NULL;
    while ((key = options_next(page, "Contents/Key", key))) {
        size = options_next(page, "Contents/Size", size);
        time = options_next(page, "Contents/LastModified", time);
        Text name = text_of(is_escaped ? unescape(key->value, arena) : key->value.bytes);
        StoredFile file = {0};
        if (!size || !time || !read_time(time->value.bytes, &file.modified) ||
            !text_starts_with(name, root))
            return FAIL(error, "the server's listing is not S3's");
        file.path = name.bytes + strlen(root);
        file.size = strtoull(size->value.bytes, NULL, 10);
        if (*file.path && !text_ends_with(name, "/") && list_wants_file(query, file.path))
            listing_add(listing, file);
    }
    return OK;
}

static Status list_pages(Call *call, const ListQuery *query, Listing *listing, Options *page,
                         Error *error) {
    Arena *arena = &call->arena;
    const char *folder = call->remote->folder;
    const char *root = *folder ? arena_printf(arena, "%s/", folder) : "";
    const char *terms = arena_printf(arena, "%sencoding-type=url&list-type=2&prefix=%s%s",
                                     query->is_shallow ? "delimiter=%2F&" : "",
                                     call_escape(call, root), call_escape(call, query->prefix));
    S3Request request = {.method = "GET", .query = terms, .answer = "ListBucketResult"};
    if (text_starts_with(text_of(query->after), query->prefix) && *query->after)
        request.query = arena_printf(arena, "%s&start-after=%s", terms,
                                     call_escape(call, call_path(call, query->after)));
    for (;;) {
        TRY(s3_ask(call, &request, page, error));
        patience_rewarded(&call->patience);
        TRY(take_page(page, root, query, listing, &page->arena, error));
        if (!options_is(page, "IsTruncated", "true")) return OK;
        const char *token = options_string(page, "NextContinuationToken", "");
        const char *next =
            arena_printf(arena, "continuation-token=%s&%s", call_escape(call, token), terms);
        if (!*token || strcmp(next, request.query) == 0)
            return FAIL(error, "the server cut its listing short, and gave no way to go on");
        request.query = next;
    }
}

Status s3_list(Storage *storage, const ListQuery *query, Listing *listing, Error *error) {
    Call *call = call_begin((Remote *)storage);
    Options page = {0};
    Status status = list_pages(call, query, listing, &page, error);
    options_free(&page);
    return call_end(call, status, error);
}
