#include "broker/member.h"

#include "broker/events.h"

#define MEMBER_WHERE                                                                               \
    "SELECT id, key, name, '#' || lower(role), leaving, status, session IS NOT NULL, "             \
    "require_plan, task,"                                                                          \
    " attempt FROM members WHERE "

static const char *const status_names[] = {"starting", "working", "idle", "shutdown", "lost"};

const char *member_status_name(MemberStatus status) { return status_names[status]; }

MemberStatus member_status_named(const char *name) {
    MemberStatus status = STARTING;
    while (status < LOST && g_strcmp0(status_names[status], name) != 0)
        status++;
    return status;
}

static Member *member_read(Broker *broker, const char *query, Param key) {
    g_autoptr(Cursor) row = store_cursor(broker->store, query, key);
    if (!store_next(broker->store, row))
        return NULL;
    Member *member = g_new(Member, 1);
    *member = (Member){.id = cursor_int(row, 0),
                       .key = cursor_int(row, 1),
                       .own_lane = g_strconcat("@", cursor_text(row, 2), NULL),
                       .role_lane = g_strdup(cursor_text(row, 3)),
                       .leaving = g_strdup(cursor_text(row, 4)),
                       .status = member_status_named(cursor_text(row, 5)),
                       .joined = cursor_int(row, 6),
                       .require_plan = cursor_int(row, 7),
                       .task = cursor_int(row, 8),
                       .attempt = cursor_int(row, 9)};
    member->name = member->own_lane + 1;
    return member;
}

Member *member_by_id(Broker *broker, int64_t id) {
    return member_read(broker, MEMBER_WHERE "id = ?", PARAM(id));
}

Member *member_by_name(Broker *broker, const char *name) {
    return member_read(broker, MEMBER_WHERE "name = ?", PARAM(name));
}

Member *member_by_session(Broker *broker, const char *session) {
    return member_read(broker, MEMBER_WHERE "session = ?", PARAM(session));
}

void member_free(Member *member) {
    g_free(member->own_lane);
    g_free(member->role_lane);
    g_free(member->leaving);
    g_free(member);
}

bool member_is_live(const Member *member) { return member && member->status <= IDLE; }

bool member_is_lead(const Member *member) { return member && g_str_equal(member->name, NAME_LEAD); }

void member_set_status(Broker *broker, Member *member, MemberStatus status) {
    if (member->status == status)
        return;
    member->status = status;
    store_run(broker->store, "UPDATE members SET status = ? WHERE id = ?",
              member_status_name(status), member->id);
    events_emit(broker, status == IDLE ? "member.idle" : "member.working", "member", member->name);
}
