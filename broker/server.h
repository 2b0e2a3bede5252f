// broker/server.h: the broker's sockets and its loop: receive, pass, send.
#pragma once

#include "base/error.h"

// Serves the state folder of settings() until a signal comes or, on demand, until it is unused.
bool server_run(bool on_demand, GError **error);
