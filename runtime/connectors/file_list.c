#include "connectors/file_list.h"

#include "connectors/confinement.h"
#include "connectors/file_exclusions.h"
#include "connectors/file_held.h"
#include "connectors/file_remote.h"
#include "connectors/file_tree.h"
#include "core/memory.h"
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

bool file_name_is_hidden(Text name) {
    return text_starts_with(name, ".") || text_starts_with(name, "~$") ||
           text_is_word(name, "thumbs.db") || text_is_word(name, "desktop.ini");
}

void file_list_add(FileList *list, const char *path, uint64_t size) {
    size_t count = list->count;
    if ((count & (count - 1)) == 0) /* doubles at each power of two */
        list->paths = memory_resize(list->paths, MAX(count * 2, 1) * sizeof *list->paths);
    list->paths[list->count++] = arena_copy(&list->arena, text_of(path)).bytes;
    list->size += size;
}

bool file_list_yield_to_tree(FileList *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (tree_name_is_private(text_of(basename(list->paths[i])))) continue;
        list->hides_tree = list->paths[i];
        return false;
    }
    list->count = list->size = 0;
    return true;
}

Status file_list_require(const FileList *list, Error *error) {
    if (list->count) return OK;
    return FAIL(error, "the folder has no file to read%s",
                list->folders ? "; to read those in its folders, add /*/*" : "");
}

typedef struct {
    FileList *list;
    const Options *options;
    Exclusions exclusions;
    Options below; /* its keys are the folders of a tree that have been found */
    bool is_in_tree;
} Search;

static Status search_consider(Search *search, const char *path, Error *error) {
    Text name = text_of(basename(path));
    if (file_name_is_hidden(name) || tree_name_is_marker(name)) return OK;
    if (search->is_in_tree && tree_name_is_private(name)) return OK;
    struct stat file;
    const char *held = held_file_for(search->options, path);
    if (stat(held ? held : path, &file) != 0) return FAIL_ERRNO(error, "cannot open %s", path);
    if (S_ISDIR(file.st_mode)) {
        search->list->folders += !search->is_in_tree;
        if (search->is_in_tree || tree_name_is_partition(name))
            options_add(&search->below, path, "", 0);
    }
    if (S_ISREG(file.st_mode) && !exclusions_have(&search->exclusions, path, file_key(&file)))
        file_list_add(search->list, path, (uint64_t)file.st_size);
    return OK;
}

static int path_compare(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A folder that is there but cannot be listed may hold rows. */
static int glob_must_stop(const char *folder, int fault) {
    return fault != ENOENT && fault != ENOTDIR;
}

/* Of the held files that the set takes in, those whose targets are not there for a glob to find. */
static const Option *next_unborn(const Options *options, const Option *name) {
    struct stat about;
    do name = options_next(options, ".held_as", name);
    while (name && (!name->value.length || lstat(name->value.bytes, &about) == 0));
    return name;
}

static Status search_glob(Search *search, const char *pattern, Error *error) {
    glob_t found = {0};
    int result = glob(pattern, GLOB_NOSORT, glob_must_stop, &found);
    if (result == GLOB_NOSPACE) memory_exhausted();
    Status status = result == GLOB_ABORTED ? FAIL_ERRNO(error, "cannot list a folder") : OK;
    for (size_t i = 0; i < found.gl_pathc && status == OK; i++)
        status = search_consider(search, found.gl_pathv[i], error);
    globfree(&found);
    return status;
}

static Status search_tree(Search *search, Error *error) {
    FileList *list = search->list;
    if (!search->below.count || !file_list_yield_to_tree(list)) return OK;
    list->folders -= (size_t)search->below.count;
    search->is_in_tree = true;
    for (int i = 0; i < search->below.count; i++)
        TRY(search_glob(search, file_list_pattern(search->below.items[i].key, true, &list->arena),
                        error));
    return OK;
}

static Status list_match(FileList *list, const char *place, bool is_folder, const Options *options,
                         Error *error) {
    Search search = {
        .list = list, .options = options, .exclusions = exclusions_of(options, &list->arena)};
    list->is_set = true;
    list->is_glob = !is_folder;
    Status status = search_glob(
        &search, is_folder ? file_list_pattern(place, true, &list->arena) : place, error);
    for (const Option *name = NULL; status == OK && (name = next_unborn(options, name));)
        status = search_consider(&search, name->value.bytes, error);
    if (status == OK && is_folder) status = search_tree(&search, error);
    options_free(&search.below);
    if (list->count) qsort(list->paths, list->count, sizeof *list->paths, path_compare);
    return status;
}

const char *file_list_pattern(const char *place, bool is_folder, Arena *arena) {
    char *pattern = arena_take(arena, 2 * strlen(place) + sizeof "/*"), *end = pattern;
    for (; *place; place++) {
        if (strchr("*?[\\", *place)) *end++ = '\\';
        *end++ = *place;
    }
    *end = '\0';
    if (is_folder) memcpy(end - (end[-1] == '/'), "/*", sizeof "/*");
    return pattern;
}

static Status list_find_here(FileList *list, const char *place, const Options *options,
                             Error *error) {
    struct stat about;
    const char *held = held_file_for(options, place);
    bool exists = strcmp(place, "-") != 0 && stat(held ? held : place, &about) == 0;
    bool is_glob = !exists && strpbrk(place, "*?[");
    if (exists ? S_ISDIR(about.st_mode) : !is_glob && next_unborn(options, NULL)) {
        TRY(tree_refuse_table(list, place, error));
        TRY(list_match(list, place, true, options, error));
        return file_list_require(list, error);
    }
    if (is_glob) {
        TRY(list_match(list, place, false, options, error));
        return list->count ? OK : FAIL(error, "no file matches");
    }
    file_list_add(list, place, 0);
    return OK;
}

/* The folders of `place` that `path` has letter for letter, with the slash after them. */
static size_t root_length(const char *place, const char *path) {
    size_t length = 0, same = 0;
    for (; place[same] && place[same] == path[same]; same++)
        if (place[same] == '/') length = same + 1;
    return !place[same] && path[same] == '/' ? same + 1 : length;
}

Status file_list_find(FileList *list, const char *place, const Options *options, Error *error) {
    TRY((storage_url_is_remote(place) ? remote_list_find : list_find_here)(list, place, options,
                                                                           error));
    for (size_t i = 0; i < list->count; i++) TRY(confinement_check(options, list->paths[i], error));
    list->root_length = root_length(place, list->paths[0]);
    if (!list->is_set) return OK;
    tree_leave_out_targets(list, options);
    if (!list->count) return FAIL(error, "no file matches");
    return tree_refuse_parts_of_tables(list, error);
}

void file_list_free(FileList *list) {
    storage_close(list->storage);
    memory_free(list->paths);
    arena_free(&list->arena);
}
