// broker/roster.h: who is on the team: joining, leaving, and the reuse of names.
#pragma once

#include "broker/call.h"

// Ends a session for good: the member's task, locks, requests and mail are all given up.
void roster_dismiss(Broker *broker, Member *member, const char *reason, bool failed);

// A live teammate, or NULL and an error that says what has become of it.
Member *roster_find_live(Broker *broker, const char *name, GError **error);

// Fails with ERR_NOT_FOUND, listing the names that there are. Returns NULL.
void *roster_refuse_name(Broker *broker, const char *name, GError **error);

void roster_prune(Broker *broker);

Handler on_member_expect, on_member_abandon, on_member_join, on_member_leave, on_member_self,
    on_member_list, on_member_wait, on_member_report;
