// broker/board.h: putting tasks on the board and changing them. claims.h has the owner's side.
#pragma once

#include "broker/call.h"

// Checks the text fields that task.add takes, as far as fields has them.
bool board_check_fields(const json_t *fields, GError **error);
bool board_has_room(int64_t last_id, GError **error);

// Inserts a task with no blockers yet, and emits task.created.
void board_insert(Broker *broker, int64_t id, const json_t *fields, const char *status);

// Replaces a task's blockers, which must exist and form no cycle.
void board_set_blockers(Broker *broker, int64_t id, const json_t *blockers);

// Call after any change to a task: it wakes a teammate if the task is ready.
void board_offer(Broker *broker, int64_t id);

// Call when a task has been completed.
void board_unblock_dependants(Broker *broker, int64_t id);

Handler on_task_add, on_task_update, on_task_cancel, on_task_retry;
