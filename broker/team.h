// broker/team.h: the team as a whole: its settings, its status, and pausing it.
#pragma once

#include "broker/call.h"

#define PAUSE_USER "user"
#define PAUSE_BUDGET "budget"
#define PAUSE_FAILURES "failures"

json_t *team_describe(Broker *broker); // <team>
json_t *team_settings(Broker *broker);

bool team_is_paused(Broker *broker);
bool team_is_paused_by(Broker *broker, const char *cause);
bool team_check_running(Broker *broker, GError **error); // fails with ERR_PAUSED

// Returns every claim to the board. A team that is already paused keeps its cause, unless the
// user now pauses it.
void team_pause(Broker *broker, const char *cause, const char *reason);
void team_resume(Broker *broker);

// Too many failed tasks in a row pause the team.
void team_note_success(Broker *broker);
void team_note_failure(Broker *broker);
void team_forget_failure(Broker *broker);

Handler on_team_status, on_team_wait, on_team_configure, on_team_pause, on_team_resume,
    on_broker_configure, on_broker_stop;
