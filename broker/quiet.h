// broker/quiet.h: whether the team will do anything more unless the lead or the user steps in.
#pragma once

#include "broker/call.h"

bool quiet_holds(Broker *broker);

// Emits team.quiet if the team has just become so, and wakes those who wait for that.
void quiet_judge(Broker *broker);

// Sentences that say why a quiet team's open work cannot run.
json_t *quiet_explain(Broker *broker);
