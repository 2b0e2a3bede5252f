// broker/dispatch.h: from a frame to its handler: who asks, whether they may, whether they have
// asked before. Call inside a transaction.
#pragma once

#include "broker/call.h"

// Puts the reply in the outbox, or the call among the waiters.
void dispatch(Broker *broker, const Incoming *incoming);

// Runs a waiting call that has been woken.
void dispatch_again(Broker *broker, Call *call);

// Answers with error, and runs nothing.
void dispatch_refuse(Broker *broker, const Incoming *incoming, const GError *error);
