#include "agent/journal.h"

#include "base/disk.h"

#include <fcntl.h>
#include <stdio.h>

struct Journal {
    char *path;
    json_t *header;
    Fd fd;
    off_t start, end; // of the entries that still count
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

Journal *journal_new(const char *path, const json_t *header) {
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){.path = g_strdup(path), .fd = -1};
    if (header) {
        journal->header = json_pack("{si}", "format", JOURNAL_FORMAT);
        json_object_update(journal->header, (json_t *)header);
    }
    return journal;
}

void journal_free(Journal *journal) {
    disk_close(&journal->fd);
    json_decref(journal->header);
    g_free(journal->path);
    g_free(journal);
}

const json_t *journal_header(const Journal *journal) { return journal->header; }

const char *journal_path(const Journal *journal) { return journal->path; }

bool journal_is_empty(const Journal *journal) { return journal->end == 0; }

static bool is_compaction(const json_t *entry) { return value_is(entry, "kind", "compaction"); }

// A call that cannot be answered would make every later request invalid.
static bool is_sound(const json_t *entry) {
    VALUE_EACH (call, value_get(value_get(entry, "message"), "calls"))
        if (!value_text(call, "id") || !value_text(call, "name"))
            return false;
    return json_is_object(entry);
}

static bool take_header(Journal *journal, json_t *entry, GError **error) {
    if (value_int(entry, "format") > JOURNAL_FORMAT)
        return error_set(error, ERR_VERSION,
                         "%s was written by a later Muster. Upgrade, or start without -c.",
                         journal->path);
    journal->header = json_incref(entry);
    return value_int(entry, "format") == JOURNAL_FORMAT ||
           error_set(error, ERR_INVALID, "%s is not a history. Start without -c.", journal->path);
}

// Reads the whole lines from journal->start on, and moves start and end to match.
static bool scan(Journal *journal, FILE *file, json_t *entries, GError **error) {
    g_autofree char *line = NULL;
    size_t capacity = 0;
    journal->end = journal->start;
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
        g_autoptr(json_t) entry = json_loadb(line, (size_t)size, JSON_ALLOW_NUL, NULL);
        if (!is_sound(entry) && journal->header && getc(file) == EOF)
            break;
        if (!is_sound(entry))
            return error_set(error, ERR_INVALID,
                             "%s is damaged at byte %jd. Cut it off there, or start without -c.",
                             journal->path, (intmax_t)journal->end);
        if (is_compaction(entry)) {
            json_array_clear(entries);
            journal->start = journal->end;
        }
        if (journal->end > 0)
            json_array_append(entries, entry);
        else if (!journal->header && !take_header(journal, entry, error))
            return false;
        journal->end += size;
    }
    return true;
}

static json_t *read_file(Journal *journal, GError **error) {
    g_autoptr(json_t) entries = json_array();
    g_autoptr(FILE) file = fopen(journal->path, "re");
    if (!file || fseeko(file, journal->start, SEEK_SET) != 0) {
        error_from_errno(error, "Cannot read the history %s", journal->path);
        return NULL;
    }
    return scan(journal, file, entries, error) ? g_steal_pointer(&entries) : NULL;
}

json_t *journal_read(Journal *journal, GError **error) {
    return journal->fd < 0 ? json_array() : read_file(journal, error);
}

Journal *journal_open(const char *path, GError **error) {
    g_autoptr(Journal) journal = journal_new(path, NULL);
    g_autoptr(json_t) entries = read_file(journal, error);
    if (!entries)
        return NULL;
    if (!journal->header) {
        error_set(error, ERR_NOT_FOUND, "%s holds no conversation. Start without -c.", path);
        return NULL;
    }
    journal->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (journal->fd < 0 || ftruncate(journal->fd, journal->end) != 0) {
        error_from_errno(error, "Cannot write the history %s", path);
        return NULL;
    }
    return g_steal_pointer(&journal);
}

static bool write_line(Journal *journal, const json_t *entry, bool sync) {
    g_autofree char *json = value_dump(entry);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    size_t size = strlen(line);
    if (disk_write_all(journal->fd, line, size) && (!sync || fdatasync(journal->fd) == 0)) {
        journal->start = is_compaction(entry) ? journal->end : journal->start;
        journal->end += (off_t)size;
        return true;
    }
    int cause = errno;
    if (ftruncate(journal->fd, journal->end) == 0)
        errno = cause;
    return false;
}

bool journal_append(Journal *journal, const json_t *entry, bool sync, GError **error) {
    if (journal->fd < 0)
        journal->fd = open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    bool written = journal->fd >= 0 &&
                   (journal->end > 0 || write_line(journal, journal->header, false)) &&
                   write_line(journal, entry, sync);
    return written || error_from_errno(error, "Cannot write the history %s", journal->path);
}
