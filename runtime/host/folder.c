#include "host/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

bool folder_list(const char *path, Options *names) {
    DIR *folder = opendir(path);
    if (!folder) return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.') options_add(names, entry->d_name, "", 0);
    closedir(folder);
    return true;
}

const char *folder_resolve(const char *path, Arena *arena) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_copy(arena, text_of(resolved)).bytes : NULL;
}

Status folder_make_all(const char *path, Error *error) {
    char part[PATH_MAX];
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        if (mkdir(part, 0777) != 0 && errno != EEXIST)
            return FAIL_ERRNO(error, "cannot make the folder %s", part);
    }
    return OK;
}

Status file_make_private(const char *path, Error *error) {
    const mode_t others = S_IRWXG | S_IRWXO;
    struct stat about;
    if (stat(path, &about) == 0 &&
        (!(about.st_mode & others) || chmod(path, about.st_mode & S_IRWXU) == 0))
        return OK;
    return FAIL_ERRNO(error, "cannot make %s private", path);
}

Status folder_exchange(const char *from, const char *to, Error *error) {
    if (rename(from, to) == 0 || renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0)
        return OK;
    return FAIL_ERRNO(error, "cannot put %s in place", to);
}

uint64_t file_stamp(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0) return 0;
    const int64_t facts[] = {(int64_t)about.st_ino, about.st_size, about.st_mtim.tv_sec,
                             about.st_mtim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts) | 1;
}
