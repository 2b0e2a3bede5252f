#include "broker/dispatch.h"

#include "broker/answers.h"
#include "broker/handlers.h"
#include "broker/keys.h"
#include "broker/leases.h"
#include "broker/reply.h"
#include "broker/waiters.h"
#include "wire/codec.h"

enum { MAX_TOKEN = 64 };

typedef struct {
    const Op *op;
    int64_t key;
    Role role;
    char client[MAX_TOKEN + 32];
    int64_t counter;
} Envelope;

// A token is known together with its key, so that no key can read another's answers.
static bool read_id(const char *id, Envelope *envelope, GError **error) {
    const char *colon = id ? strrchr(id, ':') : NULL;
    if (!colon || colon == id || colon - id > MAX_TOKEN ||
        !g_ascii_string_to_signed(colon + 1, 10, 0, INT64_MAX, &envelope->counter, NULL))
        return error_set(error, ERR_INVALID,
                         "A request needs an id of the form TOKEN:COUNTER, with a token of at "
                         "most %d bytes.",
                         MAX_TOKEN);
    g_snprintf(envelope->client, sizeof envelope->client, "%" G_GINT64_FORMAT "/%.*s",
               envelope->key, (int)(colon - id), id);
    return true;
}

static bool read_envelope(Broker *broker, const Incoming *incoming, const json_t *request,
                          Envelope *envelope, GError **error) {
    if (value_int(request, "v") != WIRE_VERSION)
        return error_set(error, ERR_VERSION,
                         "The broker speaks protocol version %d, and the request has version "
                         "%lld. Use the same release of Muster on every host.",
                         WIRE_VERSION, value_int(request, "v"));
    envelope->role = ROLE_LEAD;
    if (incoming->public_key &&
        !keys_find(broker, incoming->public_key, &envelope->key, &envelope->role))
        return error_set(error, ERR_DENIED, KEY_REVOKED);
    if (!read_id(value_text(request, "id"), envelope, error))
        return false;
    envelope->op = op_named(value_text(request, "op"));
    if (!envelope->op)
        return error_set(error, ERR_INVALID, "The broker has no op '%.64s'.",
                         value_text_or(request, "op", ""));
    return op_check_args(envelope->op, value_get(request, "args"), error);
}

static bool identify(Broker *broker, Call *call, GError **error) {
    const char *session = value_text(call->request, "session");
    if (!session)
        return true;
    g_autoptr(Member) member = member_by_session(broker, session);
    if (!member || member->status == SHUTDOWN)
        return error_set(error, ERR_GONE,
                         "This session has ended: its member was shut down, or was lost and its "
                         "name taken. Join again, or exit.");
    if (member->key != call->key)
        return error_set(error, ERR_DENIED, "A session works only with the key that opened it.");
    if (!member_is_lead(member))
        call->role = ROLE_TEAMMATE;
    call->member_id = member->id;
    call->member = g_steal_pointer(&member);
    return true;
}

static bool authorize(const Call *call, GError **error) {
    if (!(call->op->roles & call->role))
        return error_set(error, ERR_DENIED, "The role %s may not use %s. It needs a %s's invite.",
                         role_name(call->role), call->op->name,
                         call->op->roles & ROLE_TEAMMATE ? "teammate" : "lead");
    if (call->op->member && !call->member)
        return error_set(error, ERR_DENIED, "%s needs a session. Call member.join first.",
                         call->op->name);
    return true;
}

// The reply, or NULL if the call must wait.
static GString *perform(Broker *broker, Call *call) {
    g_autoptr(GError) error = NULL;
    if (!authorize(call, &error) ||
        (call->op->waits && !call->place.data && !waiters_have_room(broker, call->client, &error)))
        return reply_pack(call->request, NULL, error);

    call_forget_topics(call);
    int64_t changes = store_changes(broker->store);
    g_autoptr(json_t) result = handlers[call->op - wire_ops](broker, call, &error);
    if (!result && !error) {
        if (!call->topics[0])
            store_spoil(broker->store, "a request got no answer");
        return NULL;
    }
    if (error && store_changes(broker->store) != changes)
        store_spoil(broker->store, "a request was refused after a write");

    GString *reply = reply_pack(call->request, result, error);
    if (call->op->changes && !call->fleeting)
        answers_store(broker, call, reply);
    return reply;
}

// Sends the reply, or else keeps the call waiting. Takes both.
static void conclude(Broker *broker, Call *call, GString *reply) {
    g_clear_pointer(&call->member, member_free);
    bool waiting = call->place.data != NULL;
    if (!reply) {
        if (!waiting)
            waiters_add(broker, call);
        return;
    }
    broker_reply(broker, call->client->address, reply);
    if (waiting)
        waiters_answered(broker, call);
    else
        call_free(call);
}

// A resent call that is still waiting keeps its place.
static Call *call_for(Broker *broker, const Incoming *incoming, json_t *request,
                      const Envelope *envelope) {
    int64_t settled = MIN(value_int(request, "settled"), envelope->counter);
    Client *client = waiters_hear(broker, envelope->client, incoming->address, settled);
    Call *call = waiters_find(client, envelope->counter);
    if (call)
        return call;
    call = g_new(Call, 1);
    *call = (Call){.op = envelope->op,
                   .request = json_incref(request),
                   .args = value_get(request, "args"),
                   .client = client,
                   .counter = envelope->counter,
                   .key = envelope->key,
                   .role = envelope->role,
                   .since = broker->now};
    return call;
}

void dispatch(Broker *broker, const Incoming *incoming) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) request = codec_unpack(incoming->frame.start, incoming->frame.size, &error);
    Envelope envelope = {0};
    if (!request || !read_envelope(broker, incoming, request, &envelope, &error)) {
        broker_reply(broker, incoming->address, reply_pack(request, NULL, error));
        return;
    }

    Call *call = call_for(broker, incoming, request, &envelope);
    if (identify(broker, call, &error) && call->member)
        leases_renew(broker, call->member);
    GString *reply = answers_recall(broker, call);
    if (!reply)
        reply = error ? reply_pack(request, NULL, error) : perform(broker, call);
    conclude(broker, call, reply);
}

void dispatch_again(Broker *broker, Call *call) {
    g_autoptr(GError) error = NULL;
    GString *reply = NULL;
    if (!identify(broker, call, &error)) {
        reply = reply_pack(call->request, NULL, error);
    } else if (call->member && call->member->status == LOST) {
        call_forget_topics(call);
        call_wait_for(call, call->member->own_lane); // it gets nothing until it is back
    } else {
        reply = perform(broker, call);
    }
    conclude(broker, call, reply);
}

void dispatch_refuse(Broker *broker, const Incoming *incoming, const GError *error) {
    g_autoptr(json_t) request = codec_unpack(incoming->frame.start, incoming->frame.size, NULL);
    broker_reply(broker, incoming->address, reply_pack(request, NULL, error));
    for (GList *place = waiters_queue(broker); place; place = place->next) {
        Call *call = place->data;
        if (g_bytes_equal(call->client->address, incoming->address) &&
            json_equal(value_get(call->request, "id"), value_get(request, "id")))
            waiters_answered(broker, call);
    }
    waiters_finish(broker, true);
}
