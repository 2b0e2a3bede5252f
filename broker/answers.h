// broker/answers.h: replies to changes, stored with them so that a retry gets the first answer.
#pragma once

#include "broker/call.h"

// The reply that this call has had before, or NULL if it is new. A late copy of a call whose reply
// the client has confirmed gets a refusal.
GString *answers_recall(Broker *broker, const Call *call);

// Also drops the answers that the client has confirmed.
void answers_store(Broker *broker, const Call *call, const GString *reply);

void answers_prune(Broker *broker);
