// broker/waiters.h: the clients that have been heard lately, and their calls that await an answer.
//
// A call waits for topics. A rule that may have made an answer possible wakes the topic, and the
// call's handler runs again before the commit. Topics are the names below, and the board's lanes.
#pragma once

#include "broker/call.h"

#define TOPIC_ANY_TASK "" // the lane of tasks that anyone may take
#define TOPIC_QUIET "quiet"
#define TOPIC_ROSTER "roster"
#define TOPIC_REQUESTS "requests"
#define TOPIC_LOGS "logs"
#define TOPIC_TURN "turn"
#define TOPIC_LEDGER "ledger"
#define TOPIC_BACKUP "backup"

typedef struct Waiters Waiters;

Waiters *waiters_new(void);
void waiters_free(Waiters *waiters);

// Notes that a client has spoken, and forgets its calls that are settled.
Client *waiters_hear(Broker *broker, const char *id, GBytes *address, int64_t settled);
Client *waiters_client(Broker *broker, const char *id);             // or NULL
bool waiters_is_silent(const Broker *broker, const Client *client); // for a lease; true for NULL
Call *waiters_find(const Client *client, int64_t counter);

bool waiters_have_room(Broker *broker, const Client *client, GError **error);
void waiters_add(Broker *broker, Call *call); // takes call
GList *waiters_queue(Broker *broker);         // of Call, oldest first; skip those answered

// The call has its reply in the outbox. It is freed by the commit, or waits on if that fails.
void waiters_answered(Broker *broker, Call *call);
void waiters_dismiss(Broker *broker, Call *call, ErrorCode code, const char *message);
void waiters_finish(Broker *broker, bool committed);

void waiters_wake(Broker *broker, const char *topic);
void waiters_wake_member(Broker *broker, const char *name);
void waiters_wake_call(Broker *broker, Call *call);
void waiters_wake_all(Broker *broker);

// Spares the calls further back a topic that has nothing left to give.
void waiters_exhaust(Broker *broker, const char *topic);

// Runs the calls that have been woken, oldest first, until none is.
void waiters_serve(Broker *broker, void (*run)(Broker *broker, Call *call));

void waiters_restart(Broker *broker);
void waiters_sweep(Broker *broker); // forgets the clients that have fallen silent
