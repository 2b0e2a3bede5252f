// agent/journal.h: a history on disk: one JSON object a line, only ever appended to.
#pragma once

#include "base/value.h"

enum { JOURNAL_FORMAT = 1 };

typedef struct Journal Journal;

// The file is created with the first entry, so an agent that never speaks leaves none. header is
// its first line.
Journal *journal_new(const char *path, const json_t *header);

// Opens an existing file, and drops a last line that a crash has cut off. A later format, or damage
// anywhere else, is refused with the file untouched.
Journal *journal_open(const char *path, GError **error);

void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

const json_t *journal_header(const Journal *journal);
const char *journal_path(const Journal *journal);
bool journal_is_empty(const Journal *journal);

// All of the entry is written, or none. With sync, it is also safe from a loss of power.
bool journal_append(Journal *journal, const json_t *entry, bool sync, GError **error);

// The entries from the last one of the kind "compaction" on.
json_t *journal_read(Journal *journal, GError **error);
