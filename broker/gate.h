// broker/gate.h: the broker's TCP side. Nothing is bound there until CURVE guards it.
#pragma once

#include "broker/broker.h"

#include <czmq.h>

typedef struct Gate Gate;

// Borrows both, and fills in the broker's network. listen and advertise may be NULL. The router
// must already have its local socket: all that it binds from now on is for key holders only.
Gate *gate_open(Broker *broker, zsock_t *router, const char *listen, const char *advertise,
                GError **error);
void gate_free(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_free)

// libzmq asks on this socket whether a key may connect. Call gate_answer when it is readable.
zsock_t *gate_questions(Gate *gate);
void gate_answer(Gate *gate);

// The monitoring socket on TCP, or NULL. After a key is revoked it is a new one, so that every
// subscriber has to connect again.
zsock_t *gate_publisher(Gate *gate);
