// lead/show/figures.h: the short forms that top, logs, watch and the reports share.
#pragma once

#include "base/loop.h"
#include "base/value.h"

char *figure_count(json_int_t count); // "950", "12.4k", "3.1M"
char *figure_clock(Millis wall_time); // "14:03:27", in local time

// "$1.24"; with a "+" if some calls had no price, and "unpriced" if none had. usage may be NULL.
char *figure_cost(const json_t *usage);

// Whether the member runs another program, whose model calls the ledger cannot see.
bool member_is_unmetered(const json_t *member);

const char *task_failure(const json_t *detail); // why it failed

// What kind of news an event is, for its colour.
typedef enum { TONE_PLAIN, TONE_GOOD, TONE_NOTICE, TONE_BAD } Tone;
Tone event_tone(const json_t *event);

// An entry of log.read: its time, its kind and its text, with later lines indented.
enum { LOG_INDENT = 15 };
char *figure_log_entry(const json_t *entry);
