#include "wire/feed.h"

#include "wire/socket.h"

#include <zmq.h>

// A subscription takes effect a moment after the handshake. What falls between is fetched then.
enum { SUBSCRIBE_DELAY = 100 };

struct Feed {
    Link *link;
    Socket *socket;
    FeedHandler handler;
    void *data;
    json_int_t seen, seen_time; // the last event that was handed on; its time is 0 until we know it
    json_int_t latest;          // the last that we have heard of since the last fetch began
    json_int_t old, old_time;   // after a rewind, events up to this number and time are no news
    bool unsure;                // whether the broker may have been restored since the last page
    guint64 fetch;              // the events.read that is under way, or 0
    json_int_t fetch_seen;      // seen, as it was when that began
    guint timer;
};

static void hand_on(Feed *feed, json_t *event) {
    if (value_int(event, "seq") != feed->seen + 1)
        return;
    feed->seen++;
    feed->seen_time = value_int(event, "time");
    if (feed->seen > feed->old || feed->seen_time > feed->old_time)
        feed->handler(event, feed->data);
}

// A page starts with the last event seen, to show that the broker still has that one.
static json_t *page_args(const Feed *feed) {
    return json_pack("{sI}", "after", MAX(feed->seen - 1, 0));
}

static bool page_follows_on(Feed *feed, const json_t *page) {
    json_t *first = json_array_get(value_get(page, "events"), 0);
    if (value_int(first, "seq") != feed->seen)
        return value_int(page, "latest") >= feed->seen;
    if (!feed->seen_time)
        feed->seen_time = value_int(first, "time");
    return feed->seen_time == value_int(first, "time");
}

// Reads the events again, since only their times tell which of them came after the restore.
static void rewind_feed(Feed *feed, const json_t *page) {
    feed->old = value_int(page, "latest");
    feed->old_time = feed->seen_time;
    feed->seen = feed->seen_time ? value_int(page, "oldest") - 1 : feed->old;
    feed->seen_time = 0;
    g_autoptr(json_t) notice = json_pack("{ss}", "type", "events.rewound");
    feed->handler(notice, feed->data);
}

// seen is the feed's when the page was asked for. Returns whether there is more to read.
static bool take_page(Feed *feed, json_t *page, json_int_t seen) {
    if (seen == feed->seen) {
        feed->unsure = false;
        if (!page_follows_on(feed, page)) {
            rewind_feed(feed, page);
            return true;
        }
    }
    json_int_t oldest = value_int(page, "oldest");
    if (oldest > feed->seen + 1) {
        g_autoptr(json_t) gap = json_pack("{ss sI sI}", "type", "events.pruned", "from",
                                          feed->seen + 1, "to", oldest - 1);
        feed->seen = oldest - 1;
        feed->seen_time = 0;
        feed->handler(gap, feed->data);
    }
    VALUE_EACH (event, feed->unsure ? NULL : value_get(page, "events"))
        hand_on(feed, event);
    return feed->unsure || value_bool(page, "more");
}

static void fetch(Feed *feed);

static void on_page(json_t *page, const GError *error, void *data) {
    Feed *feed = data;
    feed->fetch = 0;
    if (page && (take_page(feed, page, feed->fetch_seen) || feed->latest > feed->seen))
        fetch(feed);
}

static void fetch(Feed *feed) {
    if (feed->fetch)
        return;
    feed->latest = 0;
    feed->fetch_seen = feed->seen;
    feed->fetch = link_send(feed->link, OP_EVENTS_READ, page_args(feed), on_page, feed);
}

static void on_message(const char *topic, json_t *message, void *data) {
    Feed *feed = data;
    if (!topic)
        return;
    bool is_hint = g_str_has_prefix(topic, "hint.");
    if (is_hint && !g_str_equal(topic, "hint.latest")) {
        value_set_text(message, "type", topic);
        feed->handler(message, feed->data);
        return;
    }
    if (!is_hint && !feed->unsure)
        hand_on(feed, message);
    feed->latest = value_int(message, "seq");
    if (feed->unsure || feed->latest > feed->seen)
        fetch(feed);
}

static gboolean on_subscribed(void *data) {
    Feed *feed = data;
    feed->timer = 0;
    fetch(feed);
    return G_SOURCE_REMOVE;
}

static void on_news(SocketNews news, void *data) {
    Feed *feed = data;
    feed->unsure = true;
    if (news == SOCKET_UP && !feed->timer)
        feed->timer = g_timeout_add(SUBSCRIBE_DELAY, on_subscribed, feed);
}

Feed *feed_open(Link *link, json_int_t after, FeedHandler handler, void *data, GCancellable *cancel,
                GError **error) {
    if (after == FEED_FROM_NOW) {
        g_autoptr(json_t) status = link_call(link, OP_TEAM_STATUS, NULL, cancel, error);
        if (!status)
            return NULL;
        after = value_int(status, "seq");
    }
    g_autoptr(Feed) feed = g_new(Feed, 1);
    *feed = (Feed){.link = link, .handler = handler, .data = data, .seen = after};
    feed->socket = socket_connect(&(SocketSpec){.type = ZMQ_SUB,
                                                .endpoint = link_route(link)->events,
                                                .keys = link_invite(link),
                                                .on_message = on_message,
                                                .on_news = on_news,
                                                .data = feed},
                                  error);
    if (!feed->socket)
        return NULL;
    fetch(feed);
    return g_steal_pointer(&feed);
}

void feed_free(Feed *feed) {
    link_forget(feed->link, feed->fetch);
    g_clear_handle_id(&feed->timer, g_source_remove);
    g_clear_pointer(&feed->socket, socket_free);
    g_free(feed);
}

bool feed_catch_up(Feed *feed, GCancellable *cancel, GError **error) {
    for (;;) {
        json_int_t seen = feed->seen;
        g_autoptr(json_t) page =
            link_call(feed->link, OP_EVENTS_READ, page_args(feed), cancel, error);
        if (!page)
            return false;
        if (!take_page(feed, page, seen))
            return true;
    }
}
