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
    json_int_t seen, latest; // the last event that was handed on, and the last that we know of
    guint64 fetch;           // the events.read that is under way, or 0
    guint timer;
};

static void hand_on(Feed *feed, json_t *event) {
    if (value_int(event, "seq") != feed->seen + 1)
        return;
    feed->seen++;
    feed->handler(event, feed->data);
}

static void take_page(Feed *feed, json_t *page) {
    json_int_t oldest = value_int(page, "oldest");
    if (oldest > feed->seen + 1) {
        g_autoptr(json_t) gap = json_pack("{ss sI sI}", "type", "events.pruned", "from",
                                          feed->seen + 1, "to", oldest - 1);
        feed->seen = oldest - 1;
        feed->handler(gap, feed->data);
    }
    VALUE_EACH (event, value_get(page, "events"))
        hand_on(feed, event);
}

static void fetch(Feed *feed);

static void on_page(json_t *page, const GError *error, void *data) {
    Feed *feed = data;
    feed->fetch = 0;
    take_page(feed, page);
    if (json_array_size(value_get(page, "events")) > 0 &&
        (value_bool(page, "more") || feed->latest > feed->seen))
        fetch(feed);
}

static void fetch(Feed *feed) {
    if (!feed->fetch)
        feed->fetch = link_send(feed->link, OP_EVENTS_READ, json_pack("{sI}", "after", feed->seen),
                                on_page, feed);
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
    if (!is_hint)
        hand_on(feed, message);
    feed->latest = value_int(message, "seq");
    if (feed->latest > feed->seen)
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
        g_autoptr(json_t) page = link_call(feed->link, OP_EVENTS_READ,
                                           json_pack("{sI}", "after", feed->seen), cancel, error);
        if (!page)
            return false;
        take_page(feed, page);
        if (!value_bool(page, "more"))
            return true;
    }
}
