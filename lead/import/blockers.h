// lead/import/blockers.h: joins imported tasks to one another by the ids that their file gave them.
#pragma once

#include "base/value.h"

// Each task has place, for errors, and may have id, blocked_by (texts that name ids or subjects)
// and parts (positions). Returns copies whose blocked_by holds positions, those of the parts too.
// Refuses a repeated id, an unknown or ambiguous blocker, and a cycle.
json_t *blockers_resolve(const json_t *tasks, GError **error);
