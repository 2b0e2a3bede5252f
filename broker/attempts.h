// broker/attempts.h: how a task passes to an owner, and every way in which it leaves one.
//
// These check nothing unless they say so, and keep the Member that they are given up to date.
#pragma once

#include "broker/call.h"

typedef enum {
    OUTCOME_COMPLETED,
    OUTCOME_FAILED,
    OUTCOME_RELEASED,
    OUTCOME_LOST,
    OUTCOME_PLAN_TIMEOUT,
    // The rest do not count against the task.
    OUTCOME_INTERRUPTED,
    OUTCOME_SHUTDOWN,
    OUTCOME_PAUSED,
    OUTCOME_CANCELLED,
    OUTCOME_REASSIGNED,
} Outcome;

// Whether the task has no open blocker, and is in one of the member's lanes.
bool attempt_suits(Broker *broker, const Member *member, int64_t task);

// The best ready task in the member's lanes, or 0.
int64_t attempt_next_task(Broker *broker, const Member *member);

void attempt_begin(Broker *broker, Member *member, int64_t task);

// commit and files may be NULL.
void attempt_complete(Broker *broker, Member *owner, const char *result, const char *commit,
                      const json_t *files);

// Ends the attempt without completing the task, which then is pending or has failed.
void attempt_end(Broker *broker, Member *owner, Outcome outcome, const char *note);

// As attempt_end, for an end that the owner has not asked for and must be told of.
void attempt_revoke(Broker *broker, Member *owner, Outcome outcome, const char *note);

// Gives a member that is back the attempt that ended with its loss, or tells it why not.
void attempt_resume(Broker *broker, Member *member, int64_t task);

void attempt_add_note(Broker *broker, int64_t task, int64_t attempt, const char *note);
