// broker/requests.h: shutdowns and plans: one party asks, one may answer, and the answer is final.
#pragma once

#include "broker/call.h"

// The id of the shutdown request that the member must answer or has agreed to, or NULL.
char *requests_shutdown_of(Broker *broker, const Member *member);

bool requests_plan_is_pending(Broker *broker, const Member *member);
bool requests_plan_is_approved(Broker *broker, const Member *member); // for what it does now

void requests_cancel_plans(Broker *broker, int64_t task);
void requests_cancel_plan_of(Broker *broker, const Member *member);

// For a teammate that is gone for good: a shutdown counts as approved, and a plan is cancelled.
void requests_wind_up(Broker *broker, const Member *member);

json_t *requests_open_for(Broker *broker, const char *name); // [<request>]

void requests_restart(Broker *broker);
void requests_sweep(Broker *broker);
void requests_prune(Broker *broker);

Handler on_request_shutdown, on_request_plan, on_request_answer, on_request_get, on_request_list;
