// broker/broker.h: the broker without its sockets. Frames and the time go in; frames come out.
#pragma once

#include "base/loop.h"
#include "broker/store.h"
#include "wire/ops.h"

#define HOURS(n) MINUTES((n)*60.0)
#define SHORTEST_LEASE SECONDS(0.1)
#define LONGEST_LEASE SECONDS(1e6)

typedef struct {
    Millis lease, shutdown, plan;
} Timeouts;

// What the rules need to know of TCP. The server fills it in.
typedef struct {
    const char *endpoint; // as invites name it; NULL with no port, or none that can be named
    const char *public_key;
    bool listening;
    int tunnel_port; // if the port is one that broker.listen has opened, on loopback
    bool (*open_tunnel)(void *data, GError **error);
    void *data;
} Network;

typedef struct {
    GBytes *address;
    const char *public_key; // NULL on the local socket
    Bytes frame;
} Incoming;

typedef struct {
    GBytes *address;   // of a reply
    const char *topic; // of an event or a hint
    GString *frame;
} Outgoing;

typedef struct {
    Store *store;
    Timeouts timeouts;
    Network network;
    bool on_demand; // a client has started it
    bool stopping;

    Millis now;       // the wall clock, read once for each pass
    Millis due;       // when the next pass is needed, even if no request comes
    GArray *outbox;   // of Outgoing: what the last pass has committed
    bool key_revoked; // the server must make subscribers prove their keys again

    // The rest is liveness and bookkeeping. None of it need survive a restart.
    struct Waiters *waiters;
    struct Backup *backup; // the one that is being made or fetched
    GHashTable *leases;    // of live members, by id
    char *turn;            // the client that may move the team head
    int64_t turn_member;   // and its member, if it is one
    int64_t seq;           // of the latest event; 0 if it must be looked up
    Millis swept_at, pruned_at;
    bool afresh;  // time has jumped or a commit has failed: every timeout must start again
    bool stirred; // an event has happened since quiet was last judged
    bool failing; // the last write failed, and the log has said so
} Broker;

Broker *broker_open(const char *database, Timeouts timeouts, Millis now, GError **error);
void broker_free(Broker *broker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Broker, broker_free)

// Applies the requests and whatever has fallen due, commits once, and refills the outbox.
void broker_pass(Broker *broker, const Incoming *requests, size_t count, Millis now);

// For the rules.
void broker_wake_at(Broker *broker, Millis time);
void broker_reply(Broker *broker, GBytes *address, GString *frame);     // takes frame
void broker_publish(Broker *broker, const char *topic, GString *frame); // takes frame
