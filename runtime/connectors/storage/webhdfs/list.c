/* Walks folders by LISTSTATUS_BATCH, or by LISTSTATUS where the server is too old for that. */
#include "connectors/storage/webhdfs/webhdfs.h"

#include "connectors/draft.h"
#include "formats/json/scan.h"

typedef struct {
    const ListQuery *query;
    Listing *listing;
    Options folders; /* the keys are those that were found; each ends with a slash, or is empty */
    bool lacks_batches;
} Walk;

static void take_entry(Walk *walk, const char *folder, const HdfsStatus *entry, Arena *arena) {
    StoredFile file = entry->file;
    if (!*file.path || draft_is_name(file.path)) return; /* a file lists itself, with no name */
    file.path = arena_printf(arena, "%s%s%s", folder, file.path, entry->is_file ? "" : "/");
    if (entry->is_file) {
        if (list_wants_file(walk->query, file.path)) listing_add(walk->listing, file);
    } else if (list_wants_folder(walk->query, file.path)) {
        options_add(walk->query->is_shallow ? &walk->listing->folders : &walk->folders, file.path,
                    "", 0);
    }
}

static Status ask_page(Walk *walk, Call *call, const char *folder, const char *last, Error *error) {
    HdfsRequest request = {"GET", folder, "LISTSTATUS_BATCH", NULL};
    if (*last)
        request.operation =
            arena_printf(&call->arena, "LISTSTATUS_BATCH&startAfter=%s", call_escape(call, last));
    if (!walk->lacks_batches) {
        Status status = hdfs_ask(call, &request, error);
        if (call->reply.status != 400 || *last) return status;
    }
    walk->lacks_batches = true;
    request.operation = "LISTSTATUS";
    return hdfs_ask(call, &request, error);
}

/* `*last` is the name to go on after: empty at the start, and at the end. */
static Status take_page(Walk *walk, Call *call, const char *folder, const char **last,
                        Error *error) {
    const char *before = *last;
    *last = "";
    if (ask_page(walk, call, folder, before, error) != OK)
        return hdfs_is_absent(call) ? OK : FAILED;
    Arena *arena = &call->arena;
    Cell answer = hdfs_answer(call), batch = json_reply_member(answer, ".DirectoryListing", arena);
    Cell page = walk->lacks_batches ? answer : json_reply_member(batch, ".partialListing", arena);
    Cell entries = json_reply_member(page, ".FileStatuses.FileStatus", arena);
    if (entries.kind != CELL_JSON || *entries.bytes != '[')
        return FAIL(error, "the server's listing is not WebHDFS's");
    HdfsStatus entry = {.file.path = ""};
    for (const char *at = json_next_item(entries.bytes + 1); !json_is_closer(*at);) {
        Text object = text_between(at, json_skip_value(&(JsonScanner){.arena = arena}, at));
        TRY(hdfs_status_of(*at == '{' ? cell_of_bytes(CELL_JSON, object) : (Cell){0}, arena, &entry,
                           error));
        take_entry(walk, folder, &entry, arena);
        at = json_next_item(text_end(object));
    }
    if (*json_reply_string(batch, ".remainingEntries", arena) <= '0') return OK;
    if (strcmp(entry.file.path, before) <= 0)
        return FAIL(error, "the server cut its listing short, and gave no way to go on");
    *last = arena_copy(&walk->folders.arena, text_of(entry.file.path)).bytes;
    return OK;
}

static Status walk_folders(Walk *walk, Remote *remote, Error *error) {
    for (int i = 0; i < walk->folders.count; i++) {
        const char *folder = walk->folders.items[i].key, *last = "";
        do {
            Call *call = call_begin(remote);
            TRY(call_end(call, take_page(walk, call, folder, &last, error), error));
        } while (*last);
    }
    return OK;
}

Status hdfs_list(Storage *storage, const ListQuery *query, Listing *listing, Error *error) {
    Walk walk = {.query = query, .listing = listing};
    Text start = text_between(query->prefix, basename(query->prefix));
    options_add(&walk.folders, arena_copy(&walk.folders.arena, start).bytes, "", 0);
    Status status = walk_folders(&walk, (Remote *)storage, error);
    options_free(&walk.folders);
    return status;
}
