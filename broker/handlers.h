// broker/handlers.h: the handler of each row of the op table.
#pragma once

#include "broker/call.h"

extern Handler *const handlers[N_OPS];
