#include "broker/requests.h"

#include "base/text.h"
#include "broker/attempts.h"
#include "broker/events.h"
#include "broker/mail.h"
#include "broker/roster.h"
#include "broker/waiters.h"

#define SETTLED_KEPT HOURS(1)

#define COLUMNS_BUT_TEXT                                                                           \
    "SELECT id, kind, sender AS [from], recipient AS [to], status, task, attempt, force,"          \
    " previous, created_at, settled_at"
#define COLUMNS COLUMNS_BUT_TEXT ", text, note"
#define PENDING COLUMNS " FROM pending_requests WHERE "

static bool is_plan(const json_t *request) { return value_is(request, "kind", "plan"); }

static json_t *find(Broker *broker, const char *id, GError **error) {
    json_t *request = store_row(
        broker->store,
        COLUMNS " FROM requests WHERE number = CAST(substr(?1, 5) AS INT) AND id = ?1", id);
    return request
               ? request
               : refuse(error, ERR_NOT_FOUND,
                        "There is no request '%.64s'. Use the id that follows request_id=.", id);
}

static void emit(Broker *broker, const char *type, const json_t *request, const char *text) {
    g_autofree char *excerpt = events_excerpt(text);
    events_emit(broker, type, "member", value_get(request, is_plan(request) ? "from" : "to"),
                "task", value_get(request, "task"), "request_id", value_get(request, "id"), "kind",
                value_get(request, "kind"), "status", value_get(request, "status"), "to",
                value_get(request, "to"), "text", excerpt);
}

// The fields that all mail about a request has.
static json_t *about(const json_t *request) {
    return json_pack("{sO* sO*}", "request_id", value_get(request, "id"), "task",
                     value_get(request, "task"));
}

// Records a new request of the caller's, about the teammate.
static json_t *open_request(Broker *broker, const Call *call, const char *kind, const char *to,
                            const Member *teammate, const char *previous) {
    bool plan = g_str_equal(kind, "plan");
    Millis due = broker->now + (plan ? broker->timeouts.plan : broker->timeouts.shutdown);
    int64_t task = plan ? teammate->task : 0;
    store_run(
        broker->store,
        "INSERT INTO requests (kind, sender, recipient, status, task, attempt, force,"
        " previous, created_at, due_at, text) VALUES (?, ?, ?, 'pending', ?, ?, ?, ?, ?, ?, ?)",
        kind, call_sender(call), to, param_id(task), param_id(task ? teammate->attempt : 0),
        !plan && arg_bool(call, "force"), previous, broker->now, due,
        plan ? arg_text(call, "plan") : NULL);
    json_t *request = store_row(broker->store, COLUMNS " FROM requests WHERE number = ?",
                                store_new_id(broker->store));
    emit(broker, "request.created", request, value_text(request, "text"));
    broker_wake_at(broker, due);
    return request;
}

// Also brings request up to date.
static void settle(Broker *broker, json_t *request, const char *status, const char *note) {
    const char *id = value_text(request, "id");
    store_run(broker->store,
              "UPDATE requests SET status = ?, note = ?, settled_at = ?"
              " WHERE status = 'pending' AND id = ?",
              status, note, broker->now, id);
    value_set_text(request, "status", status);
    value_set_text(request, "note", note);
    value_set_int(request, "settled_at", broker->now);
    emit(broker, "request.settled", request, note);
    mail_drop(broker, value_text(request, "to"),
              is_plan(request) ? "plan_approval_request" : "shutdown_request", id);
    waiters_wake(broker, TOPIC_REQUESTS);
    waiters_wake_member(broker, value_text(request, "from"));
}

// Mails the requester how its request was settled.
static void respond(Broker *broker, const json_t *request, const char *from) {
    json_t *extra = about(request);
    json_object_set_new(extra, "approve", json_boolean(value_is(request, "status", "approved")));
    json_object_set(extra, "status", value_get(request, "status"));
    const char *note = value_text(request, "note");
    g_autofree char *content =
        g_strdup_printf("%s (request_id=%s): %s.%s%s",
                        is_plan(request) ? "Your plan" : "The shutdown", value_text(request, "id"),
                        value_text(request, "status"), note ? "\n" : "", note ? note : "");
    mail_post(broker, from, value_text(request, "from"),
              is_plan(request) ? "plan_approval_response" : "shutdown_response", extra, content);
}

static json_t *pending_shutdown(Broker *broker, const Member *member) {
    return store_row(broker->store, PENDING "kind = 'shutdown' AND recipient = ?", member->name);
}

static json_t *pending_plan(Broker *broker, const Member *member) {
    return store_row(broker->store, PENDING "kind = 'plan' AND sender = ?", member->name);
}

char *requests_shutdown_of(Broker *broker, const Member *member) {
    g_autoptr(json_t) request = pending_shutdown(broker, member);
    return g_strdup(value_text_or(request, "id", member->leaving));
}

bool requests_plan_is_pending(Broker *broker, const Member *member) {
    g_autoptr(json_t) request = pending_plan(broker, member);
    return request != NULL;
}

bool requests_plan_is_approved(Broker *broker, const Member *member) {
    if (!member->task)
        return store_int(broker->store, "SELECT plan_approved FROM members WHERE id = ?",
                         member->id);
    return store_int(broker->store,
                     "SELECT plan_approved FROM attempts WHERE task = ? AND attempt = ?",
                     member->task, member->attempt);
}

void requests_cancel_plans(Broker *broker, int64_t task) {
    g_autoptr(json_t) request = store_row(broker->store, PENDING "task = ?", task);
    if (request)
        settle(broker, request, "cancelled", "The attempt that it was for has ended.");
}

void requests_cancel_plan_of(Broker *broker, const Member *member) {
    g_autoptr(json_t) request = pending_plan(broker, member);
    if (request)
        settle(broker, request, "cancelled", "Its author has moved on.");
}

void requests_wind_up(Broker *broker, const Member *member) {
    requests_cancel_plan_of(broker, member);
    g_autoptr(json_t) shutdown = pending_shutdown(broker, member);
    if (shutdown) {
        settle(broker, shutdown, "approved", NULL);
        respond(broker, shutdown, member->name);
    }
}

json_t *requests_open_for(Broker *broker, const char *name) {
    return store_page(broker->store, 4 * MIB, NULL, PENDING "? IN (sender, recipient)", name);
}

json_t *on_request_shutdown(Broker *broker, Call *call, GError **error) {
    g_autoptr(Member) teammate = roster_find_live(broker, arg_text(call, "name"), error);
    if (!teammate)
        return NULL;
    bool force = arg_bool(call, "force");
    g_autoptr(json_t) earlier = pending_shutdown(broker, teammate);
    if (earlier && (!force || value_bool(earlier, "force")))
        return g_steal_pointer(&earlier);
    if (earlier)
        settle(broker, earlier, "cancelled", "A forced shutdown has taken its place.");

    json_t *request =
        open_request(broker, call, "shutdown", teammate->name, teammate, value_text(earlier, "id"));
    if (force)
        store_run(broker->store, "UPDATE members SET stop_by = coalesce(stop_by, ?) WHERE id = ?",
                  broker->now + broker->timeouts.shutdown, teammate->id);
    json_t *extra = about(request);
    json_object_set_new(extra, "force", json_boolean(force));
    g_autofree char *content = g_strdup_printf(
        force ? "Shut down now (request_id=%s)."
              : "Please shut down (request_id=%s). Agree or refuse with shutdown_response.",
        value_text_or(request, "id", ""));
    mail_post(broker, call_sender(call), teammate->name, "shutdown_request", extra, content);
    return request;
}

json_t *on_request_plan(Broker *broker, Call *call, GError **error) {
    Member *member = call->member;
    if (member_is_lead(member))
        return refuse(error, ERR_INVALID, "Only a teammate submits plans.");
    if (text_is_blank(arg_text(call, "plan")))
        return refuse(error, ERR_INVALID, "The plan is empty. Say what you mean to do.");

    requests_cancel_plan_of(broker, member);
    g_autofree char *previous =
        store_text(broker->store,
                   "SELECT id FROM requests WHERE kind = 'plan' AND sender = ? AND task IS ? AND"
                   " created_at >= (SELECT joined_at FROM members WHERE id = ?)"
                   " ORDER BY number DESC",
                   member->name, param_id(member->task), member->id);
    bool human = store_int(broker->store, "SELECT plan_approver = 'human' FROM team");
    const char *to = human ? NAME_USER : NAME_LEAD;
    json_t *request = open_request(broker, call, "plan", to, member, previous);

    g_autoptr(GString) content = g_string_new(NULL);
    g_string_printf(content, "Plan of %s", member->name);
    if (member->task)
        g_string_append_printf(content, " for task #%" G_GINT64_FORMAT, member->task);
    if (previous)
        g_string_append_printf(content, ", following %s", previous);
    g_string_append_printf(content, " (request_id=%s):\n%s", value_text_or(request, "id", ""),
                           arg_text(call, "plan"));
    mail_post(broker, member->name, to, "plan_approval_request", about(request), content->str);
    return request;
}

static bool check_answer(const Call *call, const json_t *request, GError **error) {
    const char *id = value_text(request, "id");
    if (!value_is(request, "kind", arg_text(call, "kind")))
        return error_set(error, ERR_INVALID, "%s is a %s request, not a %s request.", id,
                         value_text(request, "kind"), arg_text(call, "kind"));
    bool allowed = call->member ? value_is(request, "to", call->member->name)
                                : call->role == ROLE_LEAD && is_plan(request);
    if (!allowed)
        return error_set(error, ERR_DENIED, "Only %s may answer %s.", value_text(request, "to"),
                         id);
    if (!value_is(request, "status", "pending"))
        return error_set(error, ERR_STALE, "%s is already settled (%s), and that is final.", id,
                         value_text(request, "status"));
    if (value_bool(request, "force") && !arg_bool(call, "approve"))
        return error_set(error, ERR_DENIED, "A forced shutdown cannot be refused.");
    return true;
}

// An approval belongs to the attempt that the plan was for or, with no task, to its author.
static void record_verdict(Broker *broker, const json_t *plan, bool approved) {
    if (value_get(plan, "task"))
        store_run(broker->store,
                  "UPDATE attempts SET plan_approved = ? WHERE task = ? AND attempt = ?", approved,
                  value_get(plan, "task"), value_get(plan, "attempt"));
    else
        store_run(broker->store, "UPDATE members SET plan_approved = ? WHERE name = ?", approved,
                  value_get(plan, "from"));
}

json_t *on_request_answer(Broker *broker, Call *call, GError **error) {
    g_autoptr(json_t) request = find(broker, arg_text(call, "request_id"), error);
    if (!request || !check_answer(call, request, error))
        return NULL;

    bool revise = is_plan(request) && arg_bool(call, "revise");
    bool approved = arg_bool(call, "approve") && !revise;
    const char *note = text_is_blank(arg_text(call, "note")) ? NULL : arg_text(call, "note");
    settle(broker, request,
           approved ? "approved"
           : revise ? "revision_requested"
                    : "rejected",
           note);
    if (is_plan(request))
        record_verdict(broker, request, approved);
    else if (approved)
        store_run(broker->store, "UPDATE members SET leaving = ? WHERE name = ?",
                  value_get(request, "id"), value_get(request, "to"));
    respond(broker, request, call_sender(call));
    return g_steal_pointer(&request);
}

json_t *on_request_get(Broker *broker, Call *call, GError **error) {
    g_autoptr(json_t) request = find(broker, arg_text(call, "request_id"), error);
    if (value_is(request, "status", "pending") && arg_bool(call, "wait"))
        return call_wait_for(call, TOPIC_REQUESTS);
    return g_steal_pointer(&request);
}

json_t *on_request_list(Broker *broker, Call *call, GError **error) {
    // The texts share a fixed allowance, so that any number of requests fits in a frame.
    int64_t count = store_int(broker->store, "SELECT count(*) FROM requests");
    return json_pack("{so}", "requests",
                     store_rows(broker->store,
                                COLUMNS_BUT_TEXT ", substr(text, 1, ?1) AS text, substr(note, 1,"
                                                 " ?1) AS note FROM requests ORDER BY number",
                                MIB / MAX(count, 1)));
}

static void time_out(Broker *broker, json_t *request) {
    settle(broker, request, "timeout", NULL);
    const char *id = value_text(request, "id"), *from = value_text(request, "from");
    if (!is_plan(request)) {
        mail_notice(broker, from, "request_timeout", about(request),
                    "%s did not answer the shutdown request in time (request_id=%s). %s",
                    value_text(request, "to"), id,
                    value_bool(request, "force") ? "Its session is ended."
                                                 : "A forced one needs no answer.");
        return;
    }
    mail_notice(broker, NAME_LEAD, "request_timeout", about(request),
                "Nobody answered the plan of %s in time (request_id=%s).", from, id);
    g_autoptr(Member) author = member_by_name(broker, from);
    if (author && author->task && author->task == value_int(request, "task"))
        attempt_revoke(broker, author, OUTCOME_PLAN_TIMEOUT, "Nobody answered the plan in time.");
    else
        respond(broker, request, NAME_BROKER);
}

void requests_sweep(Broker *broker) {
    // One at a time, since a timeout may settle others.
    for (;;) {
        g_autoptr(json_t) request = store_row(broker->store, PENDING "due_at <= ?", broker->now);
        if (!request)
            break;
        time_out(broker, request);
    }
    Millis next = store_int(broker->store, "SELECT min(due_at) FROM pending_requests");
    if (next)
        broker_wake_at(broker, next);
}

void requests_restart(Broker *broker) {
    store_run(broker->store,
              "UPDATE requests SET due_at = ? + iif(kind = 'plan', ?, ?) WHERE status = 'pending'",
              broker->now, broker->timeouts.plan, broker->timeouts.shutdown);
}

void requests_prune(Broker *broker) {
    store_run(broker->store, "DELETE FROM requests WHERE settled_at < ?",
              broker->now - SETTLED_KEPT);
}
