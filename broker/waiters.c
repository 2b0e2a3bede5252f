#include "broker/waiters.h"

#include "broker/reply.h"

// A client that is merely frozen finds its calls still waiting when it thaws.
#define ABANDONED_AFTER MINUTES(10)

struct Waiters {
    GHashTable *clients; // by id
    GQueue queue;
    GPtrArray *answered;
    GHashTable *woken;   // topics, for the next round
    GHashTable *serving; // topics of this round
    bool calls_woken;    // some call has its own flag set
};

static void client_free(void *data) {
    Client *client = data;
    g_slist_free_full(client->waiting, (GDestroyNotify)call_free);
    g_bytes_unref(client->address);
    g_free(client->id);
    g_free(client);
}

Waiters *waiters_new(void) {
    Waiters *waiters = g_new0(Waiters, 1);
    waiters->clients = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, client_free);
    waiters->answered = g_ptr_array_new();
    waiters->woken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    waiters->serving = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return waiters;
}

void waiters_free(Waiters *waiters) {
    g_hash_table_unref(waiters->clients);
    g_ptr_array_unref(waiters->answered);
    g_hash_table_unref(waiters->woken);
    g_hash_table_unref(waiters->serving);
    g_free(waiters);
}

Client *waiters_client(Broker *broker, const char *id) {
    return g_hash_table_lookup(broker->waiters->clients, id);
}

Client *waiters_hear(Broker *broker, const char *id, GBytes *address, int64_t settled) {
    Client *client = waiters_client(broker, id);
    if (!client) {
        client = g_new0(Client, 1);
        client->id = g_strdup(id);
        client->stored = -1;
        g_hash_table_insert(broker->waiters->clients, client->id, client);
    }
    g_bytes_unref(client->address);
    client->address = g_bytes_ref(address);
    client->heard_at = broker->now;
    client->settled = MAX(client->settled, settled);
    for (GSList *item = client->waiting; item; item = item->next)
        if (call_is_settled(item->data))
            waiters_answered(broker, item->data);
    return client;
}

bool waiters_is_silent(const Broker *broker, const Client *client) {
    return !client || broker->now - client->heard_at >= broker->timeouts.lease;
}

Call *waiters_find(const Client *client, int64_t counter) {
    for (GSList *item = client->waiting; item; item = item->next) {
        Call *call = item->data;
        if (call->counter == counter && !call->answered)
            return call;
    }
    return NULL;
}

bool waiters_have_room(Broker *broker, const Client *client, GError **error) {
    if (g_slist_length(client->waiting) < LIMIT_CLIENT_WAITS &&
        broker->waiters->queue.length < LIMIT_WAITS)
        return true;
    return error_set(error, ERR_LIMIT,
                     "Too many requests are waiting: the limits are %d for a client and %d in all.",
                     LIMIT_CLIENT_WAITS, LIMIT_WAITS);
}

void waiters_add(Broker *broker, Call *call) {
    call->place.data = call;
    g_queue_push_tail_link(&broker->waiters->queue, &call->place);
    call->client->waiting = g_slist_prepend(call->client->waiting, call);
}

GList *waiters_queue(Broker *broker) { return broker->waiters->queue.head; }

void waiters_answered(Broker *broker, Call *call) {
    if (!call->answered)
        g_ptr_array_add(broker->waiters->answered, call);
    call->answered = true;
}

void waiters_dismiss(Broker *broker, Call *call, ErrorCode code, const char *message) {
    if (call->answered)
        return;
    g_autoptr(GError) error = g_error_new_literal(MUSTER_ERROR, (int)code, message);
    broker_reply(broker, call->client->address, reply_pack(call->request, NULL, error));
    waiters_answered(broker, call);
}

static void doubt_stored(void *id, void *client, void *data) { ((Client *)client)->stored = -1; }

void waiters_finish(Broker *broker, bool committed) {
    Waiters *waiters = broker->waiters;
    for (guint i = 0; i < waiters->answered->len; i++) {
        Call *call = waiters->answered->pdata[i];
        call->answered = false;
        if (committed) {
            g_queue_unlink(&waiters->queue, &call->place);
            call->client->waiting = g_slist_remove(call->client->waiting, call);
            call_free(call);
        }
    }
    g_ptr_array_set_size(waiters->answered, 0);
    if (!committed)
        g_hash_table_foreach(waiters->clients, doubt_stored, NULL);
}

void waiters_wake(Broker *broker, const char *topic) {
    if (topic && broker->waiters->queue.length > 0)
        g_hash_table_add(broker->waiters->woken, g_strdup(topic));
}

void waiters_wake_member(Broker *broker, const char *name) {
    g_autofree char *topic = g_strconcat("@", name, NULL);
    waiters_wake(broker, topic);
}

void waiters_wake_call(Broker *broker, Call *call) {
    call->woken = broker->waiters->calls_woken = true;
}

void waiters_wake_all(Broker *broker) {
    for (GList *place = waiters_queue(broker); place; place = place->next)
        waiters_wake_call(broker, place->data);
}

void waiters_exhaust(Broker *broker, const char *topic) {
    g_hash_table_remove(broker->waiters->serving, topic);
}

static bool is_woken(const Waiters *waiters, const Call *call) {
    for (size_t i = 0; i < MAX_TOPICS && call->topics[i]; i++)
        if (g_hash_table_contains(waiters->serving, call->topics[i]))
            return true;
    return call->woken;
}

void waiters_serve(Broker *broker, void (*run)(Broker *broker, Call *call)) {
    Waiters *waiters = broker->waiters;
    while (waiters->calls_woken || g_hash_table_size(waiters->woken) > 0) {
        bool to_the_end = waiters->calls_woken;
        GHashTable *empty = waiters->serving;
        waiters->serving = waiters->woken;
        waiters->woken = empty;
        waiters->calls_woken = false;

        for (GList *place = waiters->queue.head;
             place && (to_the_end || g_hash_table_size(waiters->serving) > 0);
             place = place->next) {
            Call *call = place->data;
            if (!call->answered && is_woken(waiters, call)) {
                call->woken = false;
                run(broker, call);
            }
        }
        g_hash_table_remove_all(waiters->serving);
    }
}

void waiters_restart(Broker *broker) {
    GHashTableIter clients;
    g_hash_table_iter_init(&clients, broker->waiters->clients);
    for (void *client; g_hash_table_iter_next(&clients, NULL, &client);)
        ((Client *)client)->heard_at = broker->now;
    for (GList *place = waiters_queue(broker); place; place = place->next) {
        Call *call = place->data;
        call->since = broker->now;
        call->patience_left = call->patience;
    }
    waiters_wake_all(broker);
}

static gboolean sweep_client(void *id, void *item, void *data) {
    Broker *broker = data;
    Client *client = item;
    Millis silence = broker->now - client->heard_at;
    if (silence > broker->timeouts.lease + ABANDONED_AFTER)
        for (GSList *waiting = client->waiting; waiting; waiting = waiting->next)
            waiters_dismiss(broker, waiting->data, ERR_TIMEOUT,
                            "The wait was given up, since no heartbeat came. Ask again.");
    return !client->waiting && silence > broker->timeouts.lease;
}

void waiters_sweep(Broker *broker) {
    g_hash_table_foreach_remove(broker->waiters->clients, sweep_client, broker);
}
