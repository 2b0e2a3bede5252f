// teammate/cycle.h: a teammate's life: IDLE until the broker has something for it, then WORK.
#pragma once

#include "teammate/teammate.h"

// Runs until the teammate is shut down or times out, and leaves the team. It starts in WORK if it
// has a prompt. Fails with what has stopped it otherwise.
bool cycle_run(Teammate *teammate, const char *prompt, GError **error);
