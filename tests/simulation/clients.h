// simulation/clients.h: what the user, leads and teammates ask for. They ignore the broker's
// notices, and so go on with tasks that are no longer theirs.
#pragma once

#include "tests/simulation/world.h"

void client_start(World *world, Process *process); // a new process in place of the old
void client_clear(Process *process);

void client_decide(World *world, Process *process); // may set its request
void client_hear(World *world, Process *process, json_t *reply);
json_t *client_ping(Process *process);
