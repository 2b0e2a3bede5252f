// broker/leases.h: who is alive. Leases are in memory, so that a heartbeat costs no write.
#pragma once

#include "broker/call.h"

#define START_TIMEOUT MINUTES(2) // for a teammate that is expected

GHashTable *leases_new(void);

void leases_grant(Broker *broker, int64_t member);
void leases_end(Broker *broker, const Member *member);

// Call on every request of a member's. It brings a lost one back.
void leases_renew(Broker *broker, Member *member);

// Takes its task and its locks. It keeps its mail and its session, for it may come back.
void leases_lose(Broker *broker, Member *member, const char *reason);

const char *leases_activity(Broker *broker, int64_t member); // or NULL
void leases_set_activity(Broker *broker, int64_t member, const char *activity);

void leases_restart(Broker *broker);
void leases_sweep(Broker *broker);

Handler on_ping;
