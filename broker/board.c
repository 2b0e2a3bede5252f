#include "broker/board.h"

#include "base/text.h"
#include "broker/attempts.h"
#include "broker/events.h"
#include "broker/mail.h"
#include "broker/tasks.h"
#include "broker/waiters.h"

static const char *const editable[] = {"subject", "description", "blocked_by", "priority",
                                       "role",    "assignee",    "check"};

static int64_t id_of(const json_t *number) {
    return json_is_integer(number) ? json_integer_value(number) : (int64_t)json_real_value(number);
}

bool board_check_fields(const json_t *fields, GError **error) {
    if (value_get(fields, "subject") && text_is_blank(value_text(fields, "subject")))
        return error_set(error, ERR_INVALID, "A task needs a subject that is not blank.");
    const char *assignee = value_text_or(fields, "assignee", "");
    return !*assignee || name_check(assignee, error);
}

bool board_has_room(int64_t last_id, GError **error) {
    return last_id <= LIMIT_TASKS ||
           error_set(error, ERR_LIMIT,
                     "A board holds at most %d tasks. Start another with --state.", LIMIT_TASKS);
}

static bool check_blockers_exist(const json_t *blockers, int64_t last_id, GError **error) {
    VALUE_EACH (blocker, blockers) {
        if (id_of(blocker) < 1 || id_of(blocker) > last_id)
            return error_set(error, ERR_NOT_FOUND,
                             "There is no task #%" G_GINT64_FORMAT " to be blocked by. Add it "
                             "first, or leave it out.",
                             id_of(blocker));
    }
    return true;
}

static bool check_no_cycle(Broker *broker, int64_t id, const json_t *blockers, GError **error) {
    int64_t culprit = store_int(broker->store,
                                "WITH RECURSIVE waiting (id) AS (VALUES (?1) UNION"
                                "  SELECT task FROM blockers JOIN waiting ON blocker = id)"
                                " SELECT id FROM waiting"
                                " WHERE id IN (SELECT value FROM json_each(?2)) LIMIT 1",
                                id, blockers);
    if (culprit == id)
        return error_set(error, ERR_INVALID,
                         "Task #%" G_GINT64_FORMAT " cannot be blocked by itself: that is a cycle.",
                         id);
    return !culprit ||
           error_set(error, ERR_INVALID,
                     "Task #%" G_GINT64_FORMAT " cannot be blocked by #%" G_GINT64_FORMAT
                     ", which already waits for it: that is a cycle.",
                     id, culprit);
}

// A generated column would be computed again on every claim.
static void set_lane(Broker *broker, int64_t id, const json_t *fields) {
    if (value_get(fields, "role") || value_get(fields, "assignee"))
        store_run(broker->store,
                  "UPDATE tasks SET lane = coalesce('@' || assignee, '#' || lower(role), '')"
                  " WHERE id = ?",
                  id);
}

void board_insert(Broker *broker, int64_t id, const json_t *fields, const char *status) {
    bool ended = !g_str_equal(status, "pending");
    store_run(broker->store,
              "INSERT INTO tasks (id, status, open_blockers, priority, role, assignee, [check],"
              " subject, description, created_at, ended_at, owner, result) VALUES (?, ?, 0, ?,"
              " nullif(?, ''), nullif(?, ''), nullif(?, ''), ?, nullif(?, ''), ?, ?, ?, ?)",
              id, status, value_int(fields, "priority"), value_text(fields, "role"),
              value_text(fields, "assignee"), value_text(fields, "check"),
              value_text(fields, "subject"), value_text(fields, "description"), broker->now,
              param_id(ended ? broker->now : 0), ended ? value_text(fields, "owner") : NULL,
              ended ? value_text(fields, "result") : NULL);
    set_lane(broker, id, fields);
    events_emit(broker, "task.created", "task", id, "subject", value_text(fields, "subject"),
                "status", ended ? status : NULL);
}

void board_set_blockers(Broker *broker, int64_t id, const json_t *blockers) {
    store_run(broker->store, "DELETE FROM blockers WHERE task = ?", id);
    VALUE_EACH (blocker, blockers) {
        store_run(broker->store, "INSERT OR IGNORE INTO blockers VALUES (?, ?)", id,
                  id_of(blocker));
    }
    store_run(broker->store,
              "UPDATE tasks SET open_blockers = (SELECT count(*) FROM blockers JOIN tasks AS other"
              " ON other.id = blocker WHERE task = ?1 AND other.status <> 'completed')"
              " WHERE id = ?1",
              id);
}

void board_offer(Broker *broker, int64_t id) {
    mail_forgive_chatter(broker);
    if (!waiters_queue(broker))
        return;
    g_autofree char *lane = store_text(broker->store, "SELECT lane FROM ready WHERE id = ?", id);
    waiters_wake(broker, lane);
}

void board_unblock_dependants(Broker *broker, int64_t id) {
    g_autoptr(Cursor) row =
        store_cursor(broker->store, "SELECT task FROM blockers WHERE blocker = ?", id);
    while (store_next(broker->store, row)) {
        store_run(broker->store, "UPDATE tasks SET open_blockers = open_blockers - 1 WHERE id = ?",
                  cursor_int(row, 0));
        board_offer(broker, cursor_int(row, 0));
    }
}

json_t *on_task_add(Broker *broker, Call *call, GError **error) {
    int64_t id = tasks_last_id(broker) + 1;
    json_t *blockers = arg(call, "blocked_by");
    if (!board_check_fields(call->args, error) || !board_has_room(id, error) ||
        !check_blockers_exist(blockers, id - 1, error))
        return NULL;

    board_insert(broker, id, call->args, "pending");
    if (json_array_size(blockers) > 0)
        board_set_blockers(broker, id, blockers);
    board_offer(broker, id);
    return tasks_read(broker, id, error);
}

static Member *owner_of(Broker *broker, int64_t id) {
    g_autofree char *name = store_text(
        broker->store, "SELECT owner FROM tasks WHERE id = ? AND status = 'in_progress'", id);
    return member_by_name(broker, name);
}

static void cancel(Broker *broker, int64_t id) {
    g_autoptr(Member) owner = owner_of(broker, id);
    if (owner)
        attempt_revoke(broker, owner, OUTCOME_CANCELLED, "It was cancelled.");
    store_run(broker->store, "UPDATE tasks SET status = 'cancelled', ended_at = ? WHERE id = ?",
              broker->now, id);
    events_emit(broker, "task.cancelled", "task", id, "member", owner ? owner->name : NULL);
    board_offer(broker, id);
}

static void retry(Broker *broker, int64_t id) {
    store_run(broker->store,
              "UPDATE tasks SET status = 'pending', strikes = 0, owner = NULL, result = NULL,"
              " ended_at = NULL WHERE id = ?",
              id);
    events_emit(broker, "task.retried", "task", id);
    board_offer(broker, id);
}

static bool check_not_completed(int64_t id, const char *status, GError **error) {
    return !g_str_equal(status, "completed") ||
           error_set(error, ERR_INVALID,
                     "Task #%" G_GINT64_FORMAT " is completed, and stays so. Add a new task for "
                     "any further work.",
                     id);
}

static bool check_retry(int64_t id, const char *status, GError **error) {
    return g_str_equal(status, "failed") || g_str_equal(status, "cancelled") ||
           error_set(error, ERR_INVALID,
                     "Task #%" G_GINT64_FORMAT " is %s. Only a failed or cancelled task can be "
                     "retried.",
                     id, status);
}

// The names of the fields that the call gives.
static json_t *edited_fields(const Call *call) {
    json_t *names = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(editable); i++)
        if (arg(call, editable[i]))
            json_array_append_new(names, json_string(editable[i]));
    return names;
}

static void edit(Broker *broker, int64_t id, const Call *call) {
    store_run(broker->store,
              "UPDATE tasks SET subject = coalesce(?, subject), priority = coalesce(?, priority),"
              " description = nullif(coalesce(?, description), ''),"
              " role = nullif(coalesce(?, role), ''), assignee = nullif(coalesce(?, assignee), ''),"
              " [check] = nullif(coalesce(?, [check]), '') WHERE id = ?",
              arg(call, "subject"), arg(call, "priority"), arg(call, "description"),
              arg(call, "role"), arg(call, "assignee"), arg(call, "check"), id);
    set_lane(broker, id, call->args);
    if (arg(call, "blocked_by"))
        board_set_blockers(broker, id, arg(call, "blocked_by"));
}

// Tells the owner of an edit, also one that is lost and may come back, or takes the task away.
static void tell_owner(Broker *broker, int64_t id, const Call *call) {
    g_autofree char *name =
        store_text(broker->store,
                   "SELECT name FROM attempts JOIN members ON members.id = member WHERE"
                   " attempts.task = ?1 AND ?1 IN (members.task, lost_task)"
                   " ORDER BY attempts.attempt DESC LIMIT 1",
                   id);
    g_autoptr(Member) owner = member_by_name(broker, name);
    if (!owner)
        return;
    if (owner->task == id && !attempt_suits(broker, owner, id)) {
        attempt_revoke(broker, owner, OUTCOME_REASSIGNED,
                       "It now waits for other tasks, or is meant for someone else.");
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Your task #%" G_GINT64_FORMAT " has changed.", id);
    for (size_t i = 0; i < G_N_ELEMENTS(editable); i++) {
        json_t *value = arg(call, editable[i]);
        g_autofree char *dumped = value && !json_is_string(value) ? value_dump(value) : NULL;
        if (value)
            g_string_append_printf(text, "\n%s: %s", editable[i],
                                   dumped ? dumped : json_string_value(value));
    }
    mail_notice(broker, owner->name, "task_changed", mail_about(id, owner->attempt), "%s",
                text->str);
}

static bool check_update(Broker *broker, Call *call, const char *status, GError **error) {
    int64_t id = arg_int(call, "task_id");
    const char *wanted = value_text_or(call->args, "status", status);
    json_t *blockers = arg(call, "blocked_by");
    if (!check_not_completed(id, status, error) || !board_check_fields(call->args, error) ||
        !check_blockers_exist(blockers, tasks_last_id(broker), error) ||
        (json_array_size(blockers) > 0 && !check_no_cycle(broker, id, blockers, error)))
        return false;
    if (g_str_equal(wanted, status) || g_str_equal(wanted, "cancelled"))
        return true;
    if (g_str_equal(wanted, "pending"))
        return check_retry(id, status, error);
    return error_set(error, ERR_INVALID,
                     "status can be set only to cancelled, or to pending for a retry.");
}

json_t *on_task_update(Broker *broker, Call *call, GError **error) {
    int64_t id = arg_int(call, "task_id");
    g_autofree char *status = tasks_status(broker, id, error);
    if (!status || !check_update(broker, call, status, error))
        return NULL;

    const char *wanted = value_text_or(call->args, "status", status);
    if (!g_str_equal(wanted, status))
        (g_str_equal(wanted, "cancelled") ? cancel : retry)(broker, id);
    g_autoptr(json_t) changed = edited_fields(call);
    if (json_array_size(changed) > 0) {
        edit(broker, id, call);
        events_emit(broker, "task.updated", "task", id, "changed", changed);
        tell_owner(broker, id, call);
        board_offer(broker, id);
    }
    return tasks_read(broker, id, error);
}

// Takes ids, and lists as many of them as are sure to fit in a frame.
static json_t *change_each(Broker *broker, json_t *ids, void (*change)(Broker *, int64_t)) {
    VALUE_EACH (id, ids) {
        change(broker, json_integer_value(id));
    }
    while (json_array_size(ids) > LIMIT_LIST)
        json_array_remove(ids, json_array_size(ids) - 1);
    return json_pack("{so}", "ids", ids);
}

// The status of the one task that the call names.
static char *named_status(Broker *broker, Call *call, const char *all, GError **error) {
    if (!arg(call, "task_id") || arg_bool(call, all))
        return refuse(error, ERR_INVALID, "%s needs either task_id or %s.", call->op->name, all);
    return tasks_status(broker, arg_int(call, "task_id"), error);
}

json_t *on_task_cancel(Broker *broker, Call *call, GError **error) {
    if (arg_bool(call, "open") && !arg(call, "task_id"))
        return change_each(broker,
                           store_column(broker->store,
                                        "SELECT id FROM unfinished WHERE status IN ('pending',"
                                        " 'in_progress') ORDER BY +id"),
                           cancel);
    json_int_t id = arg_int(call, "task_id");
    g_autofree char *status = named_status(broker, call, "open", error);
    if (!status || !check_not_completed(id, status, error))
        return NULL;
    if (!g_str_equal(status, "cancelled"))
        cancel(broker, id);
    return json_pack("{s[I]}", "ids", id);
}

json_t *on_task_retry(Broker *broker, Call *call, GError **error) {
    if (arg_bool(call, "failed") && !arg(call, "task_id"))
        return change_each(
            broker,
            store_column(broker->store,
                         "SELECT id FROM unfinished WHERE status = 'failed' ORDER BY +id"),
            retry);
    json_int_t id = arg_int(call, "task_id");
    g_autofree char *status = named_status(broker, call, "failed", error);
    if (!status || !check_retry(id, status, error))
        return NULL;
    return change_each(broker, json_pack("[I]", id), retry);
}
