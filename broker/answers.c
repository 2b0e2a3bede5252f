#include "broker/answers.h"

#include "broker/reply.h"

#define ANSWERS_KEPT HOURS(24)

static GString *already_settled(const Call *call) {
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_STALE, "This request was answered before, as settled has confirmed.");
    return reply_pack(call->request, NULL, error);
}

GString *answers_recall(Broker *broker, const Call *call) {
    if (call_is_settled(call))
        return already_settled(call);
    if (!call->op->changes)
        return NULL;
    if (call->client->stored >= 0 && call->counter > call->client->stored)
        return NULL;
    // An answer is dropped only for a later one, which records how far the client had settled.
    g_autoptr(Cursor) row = store_cursor(broker->store,
                                         "SELECT counter, reply FROM answers WHERE client = ?1 AND"
                                         " counter >= ?2 AND (counter = ?2 OR settled > ?2)",
                                         call->client->id, call->counter);
    if (!store_next(broker->store, row))
        return NULL;
    if (cursor_int(row, 0) != call->counter)
        return already_settled(call);
    Bytes reply = cursor_bytes(row, 1);
    return g_string_new_len(reply.start, (gssize)reply.size);
}

void answers_store(Broker *broker, const Call *call, const GString *reply) {
    Client *client = call->client;
    if (client->stored < 0)
        client->stored = store_int(broker->store,
                                   "SELECT max(counter) FROM answers WHERE client = ?", client->id);
    client->stored = MAX(client->stored, call->counter);
    Bytes frame = {reply->str, reply->len};
    store_run(broker->store, "DELETE FROM answers WHERE client = ? AND counter < ?", client->id,
              client->settled);
    store_run(broker->store, "INSERT INTO answers VALUES (?, ?, ?, ?, ?)", client->id,
              call->counter, client->settled, broker->now, frame);
}

void answers_prune(Broker *broker) {
    store_run(broker->store, "DELETE FROM answers WHERE time < ?", broker->now - ANSWERS_KEPT);
}
