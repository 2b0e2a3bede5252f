// broker/packs.h: git packs, kept as chunks that the broker never looks into.
#pragma once

#include "broker/call.h"

// Checks that the call's pack has exactly the call's number of chunks.
bool packs_check_whole(Broker *broker, const Call *call, GError **error);

// Others may now read the pack, so it can no longer be written.
void packs_seal(Broker *broker, const char *pack);

// Call before the commits and saved work of a history are dropped: their packs go soon after.
void packs_abandon_history(Broker *broker);

bool packs_prune(Broker *broker); // true if there is more to prune

Handler on_pack_put, on_pack_get;
