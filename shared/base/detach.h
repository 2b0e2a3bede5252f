// base/detach.h: going into the background, but only once start-up has succeeded.
#pragma once

#include "base/error.h"

// Forks, so call it before any thread or socket exists. Only the child returns. The parent exits 0
// at detach_finish, or with the child's exit code if it gets no further.
bool detach_begin(GError **error);

// Leaves the terminal, and sends all later output to the log. Does nothing without detach_begin.
bool detach_finish(const char *log_path, GError **error);
