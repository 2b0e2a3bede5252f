#include "broker/broker.h"

#include "base/log.h"
#include "broker/answers.h"
#include "broker/backup.h"
#include "broker/code.h"
#include "broker/dispatch.h"
#include "broker/events.h"
#include "broker/leases.h"
#include "broker/ledger.h"
#include "broker/logs.h"
#include "broker/packs.h"
#include "broker/quiet.h"
#include "broker/requests.h"
#include "broker/roster.h"
#include "broker/waiters.h"
#include "broker/work.h"

static void outgoing_clear(void *item) {
    Outgoing *outgoing = item;
    g_bytes_unref(outgoing->address);
    g_string_free(outgoing->frame, TRUE);
}

Broker *broker_open(const char *database, Timeouts timeouts, Millis now, GError **error) {
    Store *store = store_open(database, error);
    if (!store)
        return NULL;
    Broker *broker = g_new(Broker, 1);
    *broker = (Broker){.store = store,
                       .timeouts = timeouts,
                       .now = now,
                       .due = now,
                       .outbox = g_array_new(FALSE, FALSE, sizeof(Outgoing)),
                       .waiters = waiters_new(),
                       .leases = leases_new(),
                       .afresh = true};
    g_array_set_clear_func(broker->outbox, outgoing_clear);
    return broker;
}

void broker_free(Broker *broker) {
    g_clear_pointer(&broker->backup, backup_free);
    waiters_free(broker->waiters);
    g_array_unref(broker->outbox);
    g_hash_table_unref(broker->leases);
    g_free(broker->turn);
    store_free(broker->store);
    g_free(broker);
}

void broker_wake_at(Broker *broker, Millis time) { broker->due = MIN(broker->due, time); }

void broker_reply(Broker *broker, GBytes *address, GString *frame) {
    Outgoing outgoing = {.address = g_bytes_ref(address), .frame = frame};
    g_array_append_val(broker->outbox, outgoing);
}

void broker_publish(Broker *broker, const char *topic, GString *frame) {
    Outgoing outgoing = {.topic = topic, .frame = frame};
    g_array_append_val(broker->outbox, outgoing);
}

// Sweeps are never further apart than this, so a late one shows that the broker was not running.
static Millis sweep_interval(const Broker *broker) {
    return CLAMP(broker->timeouts.lease / 4, 1, SECONDS(1));
}

static void notice_time_jump(Broker *broker, Millis now) {
    Millis slack = MAX(broker->timeouts.lease / 4, 1);
    if (now > broker->due + slack || now < broker->now - slack) {
        broker->afresh = true;
        broker->due = now;
    }
    broker->now = now;
}

// Nobody could be heard for a while, and so nobody is blamed for it.
static void start_afresh(Broker *broker) {
    broker->afresh = false;
    broker->stirred = true;
    broker->swept_at = broker->now;
    broker->pruned_at = MIN(broker->pruned_at, broker->now);
    waiters_restart(broker);
    leases_restart(broker);
    requests_restart(broker);
}

// Each step deletes a bounded amount, and says whether it has more to do.
static void prune(Broker *broker) {
    bool more = events_prune(broker);
    more |= logs_prune(broker);
    more |= packs_prune(broker);
    answers_prune(broker);
    requests_prune(broker);
    roster_prune(broker);
    if (more)
        broker_wake_at(broker, broker->now + 20);
    else
        broker->pruned_at = broker->now;
}

// Acts on every deadline that has passed. Each step asks to be woken for its next one.
static void sweep(Broker *broker) {
    broker->due = broker->now + sweep_interval(broker);
    if (broker->afresh)
        start_afresh(broker);
    requests_sweep(broker);
    leases_sweep(broker);
    work_sweep(broker);
    ledger_sweep(broker);
    code_sweep(broker);
    backup_sweep(broker);
    waiters_sweep(broker);
    if (broker->now - broker->pruned_at >= MINUTES(1))
        prune(broker);
    events_hint(broker, "hint.latest", "seq", events_latest(broker));
    broker->swept_at = broker->now;
}

// What follows from the requests and the time.
static void follow_up(Broker *broker) {
    if (broker->now >= broker->due)
        sweep(broker);
    waiters_serve(broker, dispatch_again);
    if (broker->stirred) {
        quiet_judge(broker);
        waiters_serve(broker, dispatch_again);
    }
}

static bool transact(Broker *broker, const Incoming *requests, size_t count, bool with_follow_up,
                     GError **error) {
    guint kept = broker->outbox->len;
    int64_t changes = store_changes(broker->store);
    store_begin(broker->store);
    for (size_t i = 0; i < count; i++)
        dispatch(broker, &requests[i]);
    if (with_follow_up)
        follow_up(broker);

    bool committed = store_commit(broker->store, error);
    waiters_finish(broker, committed);
    if (!committed) {
        g_array_set_size(broker->outbox, kept);
        broker->seq = 0;
        broker->afresh = true;
    } else if (store_changes(broker->store) != changes) {
        broker->failing = false;
    }
    return committed;
}

// After a failed commit each request runs alone, so that reads and heartbeats are still answered.
static void salvage(Broker *broker, const Incoming *requests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        if (!transact(broker, &requests[i], 1, false, &error))
            dispatch_refuse(broker, &requests[i], error);
    }
}

void broker_pass(Broker *broker, const Incoming *requests, size_t count, Millis now) {
    g_array_set_size(broker->outbox, 0);
    notice_time_jump(broker, now);

    g_autoptr(GError) error = NULL;
    if (!transact(broker, requests, count, true, &error)) {
        if (!broker->failing)
            log_say("%s", error->message);
        broker->failing = true;
        salvage(broker, requests, count);
    }
    backup_advance(broker);
}
