#include "broker/attempts.h"

#include "base/text.h"
#include "broker/board.h"
#include "broker/events.h"
#include "broker/locks.h"
#include "broker/mail.h"
#include "broker/requests.h"
#include "broker/team.h"
#include "broker/waiters.h"

enum { STRIKES_TO_FAIL = 3, NOTE_BYTES = 16 * KIB };

static const char *const outcome_names[] = {
    [OUTCOME_COMPLETED] = "completed",       [OUTCOME_FAILED] = "failed",
    [OUTCOME_RELEASED] = "released",         [OUTCOME_LOST] = "lost",
    [OUTCOME_PLAN_TIMEOUT] = "plan_timeout", [OUTCOME_INTERRUPTED] = "interrupted",
    [OUTCOME_SHUTDOWN] = "shutdown",         [OUTCOME_PAUSED] = "paused",
    [OUTCOME_CANCELLED] = "cancelled",       [OUTCOME_REASSIGNED] = "reassigned",
};

bool attempt_suits(Broker *broker, const Member *member, int64_t task) {
    return store_int(broker->store,
                     "SELECT open_blockers = 0 AND lane IN ('', ?, ?) FROM tasks WHERE id = ?",
                     member->own_lane, member->role_lane, task);
}

int64_t attempt_next_task(Broker *broker, const Member *member) {
    const char *lanes[] = {TOPIC_ANY_TASK, member->own_lane, member->role_lane};
    int64_t best = 0, best_priority = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lanes) && lanes[i]; i++) {
        g_autoptr(Cursor) row = store_cursor(
            broker->store,
            "SELECT id, priority FROM ready WHERE lane = ? ORDER BY priority DESC, id", lanes[i]);
        if (!store_next(broker->store, row))
            continue;
        int64_t id = cursor_int(row, 0), priority = cursor_int(row, 1);
        if (!best || priority > best_priority || (priority == best_priority && id < best)) {
            best = id;
            best_priority = priority;
        }
    }
    return best;
}

static void hold(Broker *broker, Member *member, int64_t task, int64_t attempt) {
    member->task = task;
    member->attempt = attempt;
    store_run(broker->store,
              "UPDATE members SET task = ?, attempt = ?, progress = NULL, progress_note = NULL"
              " WHERE id = ?",
              param_id(task), attempt, member->id);
}

static char *subject_of(Broker *broker, int64_t task) {
    return store_text(broker->store, "SELECT subject FROM tasks WHERE id = ?", task);
}

void attempt_begin(Broker *broker, Member *member, int64_t task) {
    g_autoptr(json_t) row =
        store_row(broker->store, "SELECT attempts, subject FROM tasks WHERE id = ?", task);
    int64_t attempt = value_int(row, "attempts") + 1;
    if (attempt > 1)
        requests_cancel_plans(broker, task); // a lost owner's
    store_run(broker->store,
              "UPDATE tasks SET status = 'in_progress', owner = ?, attempts = ?, started_at = ?"
              " WHERE id = ?",
              member->name, attempt, broker->now, task);
    store_run(broker->store,
              "INSERT INTO attempts (task, attempt, member, owner, started_at)"
              " VALUES (?, ?, ?, ?, ?)",
              task, attempt, member->id, member->name, broker->now);
    hold(broker, member, task, attempt);
    member_set_status(broker, member, WORKING);
    events_emit(broker, "task.claimed", "task", task, "member", member->name, "attempt", attempt,
                "subject", value_text(row, "subject"));
}

void attempt_add_note(Broker *broker, int64_t task, int64_t attempt, const char *note) {
    if (text_is_blank(note))
        return;
    g_autofree char *old = store_text(
        broker->store, "SELECT note FROM attempts WHERE task = ? AND attempt = ?", task, attempt);
    g_autofree char *joined = old ? g_strconcat(old, "\n", note, NULL) : g_strdup(note);
    g_autofree char *clipped = text_clip(joined, NOTE_BYTES);
    store_run(broker->store, "UPDATE attempts SET note = ? WHERE task = ? AND attempt = ?", clipped,
              task, attempt);
}

// What every end has in common. A lost owner's plan stays pending, since the owner may be back.
static void let_go(Broker *broker, Member *owner, Outcome outcome) {
    store_run(broker->store,
              "UPDATE attempts SET outcome = ?, ended_at = ? WHERE task = ? AND attempt = ?",
              outcome_names[outcome], broker->now, owner->task, owner->attempt);
    if (outcome != OUTCOME_LOST)
        requests_cancel_plans(broker, owner->task);
    locks_release_all(broker, owner);
    hold(broker, owner, 0, owner->attempt);
    waiters_wake(broker, owner->own_lane);
}

void attempt_complete(Broker *broker, Member *owner, const char *result, const char *commit,
                      const json_t *files) {
    int64_t task = owner->task;
    g_autofree char *subject = subject_of(broker, task);
    store_run(broker->store,
              "UPDATE tasks SET status = 'completed', result = ?, [commit] = ?, files = ?,"
              " ended_at = ? WHERE id = ?",
              result, commit, files, broker->now, task);
    events_emit(broker, "task.completed", "task", task, "member", owner->name, "attempt",
                owner->attempt, "subject", subject, "commit", commit);
    let_go(broker, owner, OUTCOME_COMPLETED);
    board_unblock_dependants(broker, task);
    mail_forgive_chatter(broker);
    team_note_success(broker);
}

static void fail_task(Broker *broker, const Member *owner, int64_t task, const char *reason) {
    g_autofree char *subject = subject_of(broker, task);
    g_autofree char *excerpt = events_excerpt(reason);
    g_autofree char *told = text_clip(reason, NOTE_BYTES);
    store_run(broker->store,
              "UPDATE tasks SET status = 'failed', result = ?, ended_at = ? WHERE id = ?", reason,
              broker->now, task);
    events_emit(broker, "task.failed", "task", task, "member", owner->name, "attempt",
                owner->attempt, "subject", subject, "reason", excerpt);
    mail_notice(broker, NAME_LEAD, "task_failed", mail_about(task, owner->attempt),
                "Task #%" G_GINT64_FORMAT " (%s) has failed, in the hands of %s: %s", task,
                subject ? subject : "", owner->name, told);
    team_note_failure(broker);
}

void attempt_end(Broker *broker, Member *owner, Outcome outcome, const char *note) {
    int64_t task = owner->task;
    bool counts = outcome < OUTCOME_INTERRUPTED;
    attempt_add_note(broker, task, owner->attempt, note);
    let_go(broker, owner, outcome);
    store_run(broker->store,
              "UPDATE tasks SET status = 'pending', owner = NULL, strikes = strikes + ?"
              " WHERE id = ?",
              counts, task);

    if (outcome == OUTCOME_FAILED) {
        fail_task(broker, owner, task, note);
    } else if (counts && store_int(broker->store, "SELECT strikes FROM tasks WHERE id = ?", task) >=
                             STRIKES_TO_FAIL) {
        g_autofree char *reason =
            g_strdup_printf("%d attempts did not complete it. The last: %s", STRIKES_TO_FAIL, note);
        fail_task(broker, owner, task, reason);
    } else if (outcome != OUTCOME_CANCELLED) {
        g_autofree char *excerpt = events_excerpt(note);
        events_emit(broker, "task.released", "task", task, "member", owner->name, "attempt",
                    owner->attempt, "outcome", outcome_names[outcome], "reason", excerpt);
    }
    board_offer(broker, task);
}

static void tell_revoked(Broker *broker, const Member *member, int64_t task, const char *why) {
    mail_notice(broker, member->name, "task_revoked", mail_about(task, member->attempt),
                "Task #%" G_GINT64_FORMAT " is no longer yours. %s Stop working on it.", task, why);
}

void attempt_revoke(Broker *broker, Member *owner, Outcome outcome, const char *note) {
    tell_revoked(broker, owner, owner->task, note);
    attempt_end(broker, owner, outcome, note);
}

void attempt_resume(Broker *broker, Member *member, int64_t task) {
    g_autofree char *status =
        store_text(broker->store,
                   "SELECT status FROM tasks WHERE id = ? AND attempts = ? AND"
                   " status IN ('pending', 'failed')",
                   task, member->attempt);
    if (status) // nobody has had it since, so the loss is not counted
        store_run(broker->store, "UPDATE tasks SET strikes = max(strikes - 1, 0) WHERE id = ?",
                  task);
    if (!status || team_is_paused(broker) || !attempt_suits(broker, member, task)) {
        tell_revoked(broker, member, task, "It was given up while you were out of touch.");
        requests_cancel_plan_of(broker, member);
        return;
    }
    if (g_str_equal(status, "failed"))
        team_forget_failure(broker);
    store_run(broker->store,
              "UPDATE tasks SET status = 'in_progress', owner = ?, result = NULL, ended_at = NULL"
              " WHERE id = ?",
              member->name, task);
    store_run(broker->store,
              "UPDATE attempts SET outcome = NULL, ended_at = NULL WHERE task = ? AND attempt = ?",
              task, member->attempt);
    attempt_add_note(broker, task, member->attempt, "It came back, and went on.");
    hold(broker, member, task, member->attempt);
    events_emit(broker, "task.resumed", "task", task, "member", member->name, "attempt",
                member->attempt);
}
