// wire/feed.h: the broker's events as they happen, in order, with no gap and no repeat.
//
// The PUB socket sends a topic frame and a msgpack frame. Besides numbered events it sends hints,
// which may be lost: "hint.latest" {seq} now and then, "hint.activity" {member, activity} and
// "hint.usage".
#pragma once

#include "wire/link.h"

typedef struct Feed Feed;

enum { FEED_FROM_NOW = -1 };

// Runs from the main loop with a borrowed event. Where events are pruned, it is given
// {type: "events.pruned", from, to} in their place. If the numbers have gone back, as after a
// restore, it is given {type: "events.rewound"} and then the new events. It is also given the hints
// of activity and usage, with their topic as the type. None of these has a seq.
typedef void (*FeedHandler)(json_t *event, void *data);

// Follows the events numbered above after. Borrows link.
Feed *feed_open(Link *link, json_int_t after, FeedHandler handler, void *data, GCancellable *cancel,
                GError **error);
void feed_free(Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feed, feed_free)

// Returns once the handler has had every event that precedes this call.
bool feed_catch_up(Feed *feed, GCancellable *cancel, GError **error);
