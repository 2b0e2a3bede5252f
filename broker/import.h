// broker/import.h: many tasks in one request, all or none, and none twice.
#pragma once

#include "broker/call.h"

Handler on_task_import;
