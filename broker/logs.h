// broker/logs.h: what each agent was told, said and ran, kept for muster logs.
#pragma once

#include "broker/call.h"

bool logs_prune(Broker *broker); // true if there is more to prune

Handler on_log_append, on_log_read;
