#include "broker/roster.h"

#include "base/text.h"
#include "broker/attempts.h"
#include "broker/events.h"
#include "broker/leases.h"
#include "broker/locks.h"
#include "broker/mail.h"
#include "broker/requests.h"
#include "broker/tasks.h"
#include "broker/team.h"
#include "broker/waiters.h"

#define GONE_KEPT HOURS(24)

#define MEMBER_COLUMNS                                                                             \
    "id, name, role, status, host, pid, task, model, progress, progress_note, reason, cause, "     \
    "joined_at"

// Turns a row of MEMBER_COLUMNS into a <member>.
static json_t *with_activity(Broker *broker, json_t *row) {
    value_set_text(row, "activity", leases_activity(broker, value_int(row, "id")));
    json_object_del(row, "id");
    return row;
}

static json_t *describe(Broker *broker, const Member *member) {
    return with_activity(broker, store_row(broker->store,
                                           "SELECT " MEMBER_COLUMNS " FROM members WHERE id = ?",
                                           member->id));
}

void *roster_refuse_name(Broker *broker, const char *name, GError **error) {
    g_autofree char *names =
        store_text(broker->store, "SELECT group_concat(name, ', ') FROM (SELECT name FROM "
                                  "live_teammates ORDER BY id LIMIT 50)");
    return refuse(error, ERR_NOT_FOUND, "Nobody on the team is called '%.64s'. %s%s.", name,
                  names ? "Besides lead, there is: " : "No teammate is running",
                  names ? names : "");
}

Member *roster_find_live(Broker *broker, const char *name, GError **error) {
    g_autoptr(Member) member = member_by_name(broker, name);
    if (g_str_equal(name, NAME_LEAD))
        return refuse(error, ERR_INVALID, "The lead is not a teammate. Name a teammate.");
    if (!member)
        return roster_refuse_name(broker, name, error);
    if (!member_is_live(member))
        return refuse(error, ERR_NOT_FOUND, "%s is not running: it %s.", name,
                      member->status == LOST ? "is lost" : "has shut down");
    return g_steal_pointer(&member);
}

// Clears away all that is addressed to an incarnation, so that none of it reaches the next.
static void wind_up(Broker *broker, const Member *member) {
    if (!member_is_lead(member)) {
        requests_wind_up(broker, member);
        mail_return_unread(broker, member->name);
    }
    leases_end(broker, member);
}

void roster_dismiss(Broker *broker, Member *member, const char *reason, bool failed) {
    g_autofree char *excerpt = events_excerpt(reason);
    if (member->task) {
        g_autofree char *note = g_strdup_printf("%s shut down%s%s", member->name,
                                                reason ? ": " : ".", reason ? excerpt : "");
        attempt_end(broker, member, OUTCOME_SHUTDOWN, note);
    }
    locks_release_all(broker, member);
    member->status = SHUTDOWN;
    store_run(broker->store,
              "UPDATE members SET status = 'shutdown', reason = ?, gone_at = ?, lost_task = NULL,"
              " start_by = NULL, stop_by = NULL WHERE id = ?",
              excerpt, broker->now, member->id);
    wind_up(broker, member);
    events_emit(broker, "member.left", "member", member->name, "reason", excerpt, "failed", failed);
    if (member_is_lead(member))
        mail_drop(broker, NAME_LEAD, "shutdown_response", NULL);
    else if (failed)
        mail_notice(broker, NAME_LEAD, "member_failed", NULL, "%s has stopped on an error: %s",
                    member->name, reason ? excerpt : "it gave no reason.");
}

static void forget(Broker *broker, const Member *member) {
    store_run(broker->store, "DELETE FROM members WHERE id = ?", member->id);
    mail_forgive_chatter_of(broker, member->name);
    wind_up(broker, member);
}

static bool check_not_reserved(const char *name, GError **error) {
    static const char *const reserved[] = {NAME_LEAD, NAME_USER, NAME_BROKER, NAME_SUBAGENT, NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return !g_strv_contains(reserved, lower) ||
           error_set(error, ERR_INVALID, "The name '%s' is reserved. Choose another.", name);
}

static bool refuse_taken(Broker *broker, const Member *holder, GError **error) {
    if (!holder->joined)
        return error_set(error, ERR_TAKEN, "A teammate called %s is already starting.",
                         holder->name);
    g_autoptr(json_t) row = describe(broker, holder);
    bool lead = member_is_lead(holder);
    return error_set(error, ERR_TAKEN, "%s%s is already running, as pid %lld on %s. %s",
                     lead ? "A " : "A teammate called ", holder->name, value_int(row, "pid"),
                     value_text_or(row, "host", "an unnamed host"),
                     lead ? "Use that one, or end it first." : "Choose another name.");
}

static bool has_room(Broker *broker, GError **error) {
    return g_hash_table_size(broker->leases) < LIMIT_MEMBERS ||
           error_set(error, ERR_LIMIT, "A team has at most %d live members.", LIMIT_MEMBERS);
}

static char *chosen_name(Broker *broker, const Call *call) {
    if (arg(call, "name"))
        return g_strdup(arg_text(call, "name"));
    int64_t last =
        store_int(broker->store, "SELECT max(CAST(substr(name, 10) AS INT)) FROM members"
                                 " WHERE name GLOB 'teammate-[0-9]*' AND length(name) < 24");
    return g_strdup_printf("teammate-%" G_GINT64_FORMAT, last + 1);
}

// A new incarnation, in place of previous, which may be NULL. Returns its id.
static int64_t enrol(Broker *broker, const char *name, const Member *previous) {
    if (previous)
        forget(broker, previous);
    store_run(broker->store, "INSERT INTO members (name, status) VALUES (?, 'starting')", name);
    return store_new_id(broker->store);
}

json_t *on_member_expect(Broker *broker, Call *call, GError **error) {
    g_autofree char *name = chosen_name(broker, call);
    g_autoptr(Member) previous = member_by_name(broker, name);
    if (!check_not_reserved(name, error) || !has_room(broker, error) ||
        (member_is_live(previous) && !refuse_taken(broker, previous, error)))
        return NULL;

    store_run(broker->store,
              "UPDATE members SET role = nullif(?, ''), host = ?, start_by = ? WHERE id = ?",
              arg(call, "role"), arg(call, "host"), broker->now + START_TIMEOUT,
              enrol(broker, name, previous));
    events_emit(broker, "member.expected", "member", name, "role", arg(call, "role"), "host",
                arg(call, "host"));
    return json_pack("{ss}", "name", name);
}

json_t *on_member_abandon(Broker *broker, Call *call, GError **error) {
    g_autoptr(Member) member = member_by_name(broker, arg_text(call, "name"));
    if (member && !member->joined) {
        forget(broker, member);
        events_emit(broker, "member.abandoned", "member", member->name);
    }
    return json_object();
}

static bool check_join(Broker *broker, const Call *call, const char *name, const Member *previous,
                       GError **error) {
    bool as_lead = g_str_equal(name, NAME_LEAD);
    if (as_lead && call->role != ROLE_LEAD)
        return error_set(error, ERR_DENIED, "Only a lead's invite may join as lead.");
    if (!as_lead && !check_not_reserved(name, error))
        return false;
    if (!member_is_live(previous) || !previous->joined)
        return has_room(broker, error);
    bool vouched = as_lead && arg_bool(call, "replace") && call->key == 0 && previous->key == 0;
    return vouched || refuse_taken(broker, previous, error);
}

json_t *on_member_join(Broker *broker, Call *call, GError **error) {
    g_autofree char *name = chosen_name(broker, call);
    g_autoptr(Member) previous = member_by_name(broker, name);
    if (!check_join(broker, call, name, previous, error))
        return NULL;

    if (member_is_live(previous) && previous->joined)
        leases_lose(broker, previous, "Another lead found it dead.");
    int64_t id = member_is_live(previous) ? previous->id : enrol(broker, name, previous);
    g_autofree char *session = text_random_token();
    store_run(broker->store,
              "UPDATE members SET session = ?, key = ?, status = ?, start_by = NULL,"
              " role = coalesce(nullif(?, ''), role), host = coalesce(?, host), pid = ?, model = ?,"
              " require_plan = ?, joined_at = ? WHERE id = ?",
              session, call->key, arg_bool(call, "working") ? "working" : "starting",
              arg(call, "role"), arg(call, "host"), arg(call, "pid"), arg(call, "model"),
              arg_bool(call, "require_plan"), broker->now, id);
    leases_grant(broker, id);
    waiters_wake(broker, TOPIC_ROSTER);
    events_emit(broker, "member.joined", "member", name, "role", arg(call, "role"), "host",
                arg(call, "host"), "pid", arg(call, "pid"), "model", arg(call, "model"));
    return json_pack("{ss ss sI so}", "name", name, "session", session, "lease_ms",
                     (json_int_t)broker->timeouts.lease, "team", team_describe(broker));
}

json_t *on_member_leave(Broker *broker, Call *call, GError **error) {
    store_run(broker->store, "UPDATE members SET cause = ? WHERE id = ?", arg(call, "cause"),
              call->member->id);
    roster_dismiss(broker, call->member, arg_text(call, "reason"), arg_bool(call, "failed"));
    return json_object();
}

json_t *on_member_self(Broker *broker, Call *call, GError **error) {
    Member *member = call->member;
    return json_pack("{so so so sb so}", "member", describe(broker, member), "team",
                     team_describe(broker), "claim", tasks_read_claim(broker, member),
                     "plan_approved", requests_plan_is_approved(broker, member), "requests",
                     requests_open_for(broker, member->name));
}

json_t *on_member_list(Broker *broker, Call *call, GError **error) {
    json_t *members =
        store_rows(broker->store, "SELECT " MEMBER_COLUMNS " FROM teammates ORDER BY id");
    VALUE_EACH (member, members) {
        with_activity(broker, member);
    }
    return json_pack("{so}", "members", members);
}

json_t *on_member_wait(Broker *broker, Call *call, GError **error) {
    g_autoptr(Member) member = member_by_name(broker, arg_text(call, "name"));
    if (!member)
        return roster_refuse_name(broker, arg_text(call, "name"), error);
    if (member_is_live(member) && (arg_bool(call, "gone") || !member->joined))
        return call_wait_for(call, TOPIC_ROSTER);
    return describe(broker, member);
}

json_t *on_member_report(Broker *broker, Call *call, GError **error) {
    Member *member = call->member;
    if (arg_int(call, "progress") < 0 || arg_int(call, "progress") > 100)
        return refuse(error, ERR_INVALID, "progress must be a number from 0 to 100.");

    if (arg(call, "activity"))
        leases_set_activity(broker, member->id, arg_text(call, "activity"));
    if (arg(call, "progress") || arg(call, "note"))
        store_run(broker->store,
                  "UPDATE members SET progress = coalesce(?, progress), progress_note = ?"
                  " WHERE id = ?",
                  arg(call, "progress"), arg(call, "note"), member->id);
    const char *activity = leases_activity(broker, member->id);
    events_hint(broker, "hint.activity", "member", member->name, "activity",
                activity ? activity : "", "progress", arg(call, "progress"), "note",
                arg(call, "note"));
    return json_object();
}

void roster_prune(Broker *broker) {
    g_autoptr(json_t) ids =
        store_column(broker->store,
                     "SELECT id FROM members WHERE status IN ('shutdown', 'lost') AND gone_at < ?",
                     broker->now - GONE_KEPT);
    VALUE_EACH (id, ids) {
        g_autoptr(Member) member = member_by_id(broker, json_integer_value(id));
        if (member)
            forget(broker, member);
    }
}
