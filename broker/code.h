// broker/code.h: the team head, and the turn to move it. The broker knows commits only by their
// ids.
#pragma once

#include "broker/call.h"

char *code_head(Broker *broker); // NULL with no code

// Checks that the argument is there, and is a commit id.
bool code_check_id(const Call *call, const char *name, GError **error);

// Checks the call's base, head, pack and chunks. ERR_STALE unless base is the team head.
bool code_check_move(Broker *broker, const Call *call, GError **error);

// Moves the head for a task, or 0, and ends the caller's turn. False if it was already there.
bool code_move(Broker *broker, const Call *call, int64_t task);

void code_end_turn_of(Broker *broker, const Member *member);
void code_sweep(Broker *broker);

Handler on_code_head, on_code_commits, on_code_take_turn, on_code_end_turn, on_code_push;
