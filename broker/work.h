// broker/work.h: idle teammates: what wakes one, and when it has been idle for too long.
#pragma once

#include "broker/call.h"

// Claims the member's next task, unless mail, a shutdown or a pause comes first.
void work_claim_next(Broker *broker, Member *member);

void work_sweep(Broker *broker);

Handler on_work_wait;
