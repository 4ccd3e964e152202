#include "connectors/storage/driver.h"

#include "core/memory.h"

bool list_wants_file(const ListQuery *query, const char *path) {
    return text_starts_with(text_of(path), query->prefix) && strcmp(path, query->after) > 0;
}

bool list_wants_folder(const ListQuery *query, const char *path) {
    return text_starts_with(text_of(path), query->prefix) &&
           strncmp(path, query->after, strlen(path)) >= 0;
}

void listing_add(Listing *listing, StoredFile file) {
    size_t count = listing->count;
    if ((count & (count - 1)) == 0) /* doubles at each power of two */
        listing->files = memory_resize(listing->files, MAX(count * 2, 1) * sizeof file);
    file.path = arena_copy(&listing->arena, text_of(file.path)).bytes;
    listing->files[listing->count++] = file;
}

void listing_free(Listing *listing) {
    memory_free(listing->files);
    options_free(&listing->folders);
    arena_free(&listing->arena);
    *listing = (Listing){0};
}
