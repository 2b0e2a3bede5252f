// broker/claims.h: what a teammate may do with a task, and the checks that fence off old attempts.
#pragma once

#include "broker/call.h"

Handler on_task_claim, on_task_complete, on_task_fail, on_task_release, on_task_save;
