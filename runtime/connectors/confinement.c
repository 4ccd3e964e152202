#include "connectors/confinement.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool is_under(const char *path, const char *folder) {
    size_t length = strlen(folder);
    if (length && folder[length - 1] == '/') length--;
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* Resolves as much of the path as exists. False at a link to nothing, which a writer would follow
 * and so make a file anywhere, and at a `..` that comes after what exists. */
static bool resolve_existing(const char *path, char resolved[PATH_MAX]) {
    char part[PATH_MAX];
    if (snprintf(part, sizeof part, "%s", path) >= (int)sizeof part) return false;
    while (!realpath(*part ? part : "/", resolved)) {
        struct stat about;
        if (errno != ENOENT && errno != ENOTDIR) return false;
        /* Anything but a link has just been made by another writer, and is where its parent is. */
        if (lstat(part, &about) == 0 && S_ISLNK(about.st_mode)) return false;
        char *slash = strrchr(part, '/');
        if (!slash || strcmp(slash, "/..") == 0) return false;
        *slash = '\0';
    }
    return true;
}

Status confinement_check(const Options *options, const char *path, Error *error) {
    const char *within = options_string(options, ".within", NULL);
    const char *barred = options_string(options, ".not_within", NULL);
    char resolved[PATH_MAX];
    if (!within) return OK;
    if (!resolve_existing(path, resolved) || !is_under(resolved, within))
        return FAIL(error, "%s leads out of the data source's folder, or cannot be followed", path);
    if (barred && is_under(resolved, barred))
        return FAIL(error, "%s is among djlua's own files", path);
    return OK;
}

void confinement_copy(const Options *from, Options *to) {
    static const char *const names[] = {".within", ".not_within"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *folder = options_string(from, names[i], NULL);
        if (folder) options_add(to, names[i], folder, strlen(folder));
    }
}
