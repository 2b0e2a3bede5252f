// broker/member.h: the part of a member's row that the rules ask about, read for one request.
#pragma once

#include "broker/broker.h"

#define NAME_LEAD "lead"
#define NAME_USER "user"
#define NAME_BROKER "broker"
#define NAME_SUBAGENT "subagent"

typedef enum { STARTING, WORKING, IDLE, SHUTDOWN, LOST } MemberStatus;

typedef struct {
    int64_t id; // of this incarnation
    int64_t key;
    char *own_lane;   // "@NAME", which is also the topic that wakes its calls
    const char *name; // points into own_lane
    char *role_lane;  // "#ROLE", or NULL
    char *leaving;    // the id of the shutdown request that it has agreed to
    MemberStatus status;
    bool joined; // false while it is only expected
    bool require_plan;
    int64_t task, attempt; // task is 0 if it holds none
} Member;

// Each returns NULL if there is no such member.
Member *member_by_id(Broker *broker, int64_t id);
Member *member_by_name(Broker *broker, const char *name);
Member *member_by_session(Broker *broker, const char *session);
void member_free(Member *member);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Member, member_free)

bool member_is_live(const Member *member); // false for NULL
bool member_is_lead(const Member *member); // false for NULL

const char *member_status_name(MemberStatus status);
MemberStatus member_status_named(const char *name);

// Moves a live member between starting, working and idle.
void member_set_status(Broker *broker, Member *member, MemberStatus status);
