// lead/show/show.h: the board, the roster and the rest as plain text, for people and for models.
#pragma once

#include "base/value.h"

char *show_board(const json_t *tasks);
char *show_task(const json_t *detail);
char *show_members(const json_t *members);
char *show_requests(const json_t *requests);
char *show_usage(const json_t *usage, const json_t *members); // of ledger.usage and member.list
char *show_budget(const json_t *budget);                      // which may be NULL
char *show_event(const json_t *event);     // one line, without its time or a line end
const char *show_event_type(size_t index); // each type that it knows, and then NULL

// These write to stdout. Text is made safe for a terminal. JSON is one line, with RFC 3339 times.
void print_text(const char *text);
void print_json(const json_t *value);

// Whether stdout may be coloured: it is a terminal, and NO_COLOR is not set.
bool print_in_colour(void);

int print_columns(int fd); // the width of that terminal
