// broker/tasks.h: reading the board, in the shapes that the protocol gives.
#pragma once

#include "broker/call.h"

// These fail with ERR_NOT_FOUND.
json_t *tasks_read(Broker *broker, int64_t id, GError **error);        // <task>
json_t *tasks_read_detail(Broker *broker, int64_t id, GError **error); // <detail>
char *tasks_status(Broker *broker, int64_t id, GError **error);

json_t *tasks_read_claim(Broker *broker, const Member *owner); // <claim>, or null

int64_t tasks_last_id(Broker *broker);
int64_t tasks_count(Broker *broker, const char *status); // any but completed
json_t *tasks_tally(Broker *broker);                     // as in team.status

bool tasks_is_status(const char *word);

Handler on_task_get, on_task_list;
