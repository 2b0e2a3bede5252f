// broker/events.h: the numbered record of every change, and the hints that are not recorded.
#pragma once

#include "broker/call.h"

// Each takes a string literal as the type, then keys and values in turn. Null values are left out.
#define events_emit(broker, ...) events_emit_with(broker, PARAMS(__VA_ARGS__))
#define events_hint(broker, ...) events_hint_with(broker, PARAMS(__VA_ARGS__))
void events_emit_with(Broker *broker, const Param *event);
void events_hint_with(Broker *broker, const Param *hint);

// The start and end of a long text, short enough for an event or a notice. NULL for NULL.
char *events_excerpt(const char *text);

int64_t events_latest(Broker *broker);
bool events_prune(Broker *broker); // true if there is more to prune

Handler on_events_read;
