#include "broker/claims.h"

#include "broker/attempts.h"
#include "broker/code.h"
#include "broker/events.h"
#include "broker/packs.h"
#include "broker/requests.h"
#include "broker/tasks.h"
#include "broker/team.h"
#include "broker/work.h"

enum { FILE_NAME_BYTES = 256 * KIB }; // kept for one task

static bool check_current(const Call *call, GError **error) {
    const Member *member = call->member;
    int64_t task = arg_int(call, "task_id");
    if (member->task && member->task == task && member->attempt == arg_int(call, "attempt"))
        return true;
    return error_set(error, ERR_STALE,
                     "Task #%" G_GINT64_FORMAT " is not yours now, or not in this attempt. Leave "
                     "it and call idle.",
                     task);
}

static bool check_claimable(Broker *broker, const Member *member, const json_t *task,
                            GError **error) {
    json_int_t id = value_int(task, "id");
    if (value_is(task, "status", "in_progress"))
        return error_set(error, ERR_TAKEN, "Task #%lld is already claimed by %s. Call idle.", id,
                         value_text(task, "owner"));
    if (!value_is(task, "status", "pending"))
        return error_set(error, ERR_INVALID, "Task #%lld is %s, and cannot be claimed.", id,
                         value_text(task, "status"));
    if (member->task)
        return error_set(error, ERR_INVALID,
                         "You already hold task #%" G_GINT64_FORMAT ". Complete or fail it first.",
                         member->task);
    if (json_array_size(value_get(task, "waiting_on")) > 0) {
        g_autofree char *blockers = value_dump(value_get(task, "waiting_on"));
        return error_set(error, ERR_INVALID, "Task #%lld is blocked by %s. Call idle.", id,
                         blockers);
    }
    if (!attempt_suits(broker, member, id))
        return error_set(error, ERR_DENIED, "Task #%lld is meant for %s%s.", id,
                         value_get(task, "assignee") ? "" : "the role ",
                         value_text_or(task, "assignee", value_text(task, "role")));
    if (member->leaving)
        return error_set(error, ERR_INVALID, "You have agreed to shut down, so claim nothing.");
    return team_check_running(broker, error);
}

json_t *on_task_claim(Broker *broker, Call *call, GError **error) {
    int64_t id = arg_int(call, "task_id");
    g_autoptr(json_t) task = tasks_read(broker, id, error);
    if (!task)
        return NULL;
    if (call->member->task != id) {
        if (!check_claimable(broker, call->member, task, error))
            return NULL;
        attempt_begin(broker, call->member, id);
    }
    return tasks_read_claim(broker, call->member);
}

static bool check_plan(Broker *broker, const Member *member, GError **error) {
    return !member->require_plan || requests_plan_is_approved(broker, member) ||
           error_set(error, ERR_DENIED,
                     "Your plan for this task is not approved. Submit one with plan_approval, and "
                     "wait for the answer.");
}

// The first of the names, or NULL for none.
static json_t *files_to_keep(const json_t *files) {
    json_t *kept = json_array_size(files) > 0 ? json_array() : NULL;
    size_t size = 0;
    VALUE_EACH (file, files) {
        size += json_string_length(file) + 1;
        if (json_is_string(file) && size <= FILE_NAME_BYTES)
            json_array_append(kept, file);
    }
    return kept;
}

json_t *on_task_complete(Broker *broker, Call *call, GError **error) {
    Member *member = call->member;
    const char *head = arg_text(call, "head");
    if (!check_current(call, error) || !check_plan(broker, member, error) ||
        (head && !code_check_move(broker, call, error)))
        return NULL;

    bool moved = head && code_move(broker, call, member->task);
    g_autoptr(json_t) files = files_to_keep(arg(call, "files"));
    attempt_complete(broker, member, arg_text(call, "result"), moved ? head : NULL, files);
    if (arg_bool(call, "claim_next"))
        work_claim_next(broker, member);
    return json_pack("{so}", "next", tasks_read_claim(broker, member));
}

json_t *on_task_fail(Broker *broker, Call *call, GError **error) {
    if (!check_current(call, error))
        return NULL;
    attempt_end(broker, call->member, OUTCOME_FAILED, arg_text(call, "reason"));
    return json_object();
}

json_t *on_task_release(Broker *broker, Call *call, GError **error) {
    if (!check_current(call, error))
        return NULL;
    attempt_end(broker, call->member,
                arg_bool(call, "blameless") ? OUTCOME_INTERRUPTED : OUTCOME_RELEASED,
                arg_text(call, "note"));
    g_autofree char *status = tasks_status(broker, arg_int(call, "task_id"), NULL);
    return json_pack("{ss?}", "status", status);
}

json_t *on_task_save(Broker *broker, Call *call, GError **error) {
    int64_t task = arg_int(call, "task_id"), attempt = arg_int(call, "attempt");
    // A killed teammate's work is found in its clone, by whoever opens that next.
    if (!store_int(broker->store,
                   "SELECT 1 FROM attempts WHERE task = ? AND attempt = ? AND (owner = ? OR "
                   "outcome = 'lost')",
                   task, attempt, call->member->name))
        return refuse(error, ERR_STALE, "That attempt at task #%" G_GINT64_FORMAT " was not yours.",
                      task);
    bool uploaded = arg(call, "pack") != NULL;
    if (uploaded && (!code_check_id(call, "commit", error) || !code_check_id(call, "base", error) ||
                     !packs_check_whole(broker, call, error)))
        return NULL;

    if (uploaded) {
        packs_seal(broker, arg_text(call, "pack"));
        store_run(broker->store,
                  "REPLACE INTO saves SELECT ?1, ?2, ?3, ?4, ?5"
                  " WHERE NOT EXISTS (SELECT 1 FROM saves WHERE task = ?1 AND attempt > ?2)",
                  task, attempt, arg(call, "commit"), arg(call, "base"), arg(call, "pack"));
    }
    attempt_add_note(broker, task, attempt, arg_text(call, "note"));
    events_emit(broker, "task.saved", "task", task, "member", call->member->name, "attempt",
                attempt, "commit", arg(call, "commit"));
    return json_object();
}
