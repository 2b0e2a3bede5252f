// lead/import/records.h: the readers of task import. Each cuts text, which is UTF-8 with "\n" for
// line ends, into a list of records: {place: "line 3", cells: {COLUMN: value}, parts?: [position]}.
// parts are the records nested in this one. An error's message starts with its place.
#pragma once

#include "base/value.h"

// CSV or TSV, below any title rows. The header is the row that has a subject or, if wanted is
// not NULL, all of those column keys.
json_t *records_from_table(const char *text, char **wanted, GError **error);
bool records_have_header(const char *text);

// Any run of JSON objects, strings and lists of them, so JSON Lines too.
json_t *records_from_json(const char *text, GError **error);

// The "- [ ]" items of Markdown, or the board as `task list` prints it.
json_t *records_from_checklist(const char *text, GError **error);

// Tasks as CSV that reads back the same, and in which a spreadsheet finds no formula.
char *records_to_table(const json_t *tasks);
