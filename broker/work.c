#include "broker/work.h"

#include "broker/attempts.h"
#include "broker/locks.h"
#include "broker/mail.h"
#include "broker/requests.h"
#include "broker/tasks.h"
#include "broker/team.h"
#include "broker/waiters.h"

#define LOCK_PATIENCE MINUTES(10)

static bool claim_best(Broker *broker, Member *member) {
    int64_t task = attempt_next_task(broker, member);
    if (task)
        attempt_begin(broker, member, task);
    return task != 0;
}

void work_claim_next(Broker *broker, Member *member) {
    // A pending shutdown request is mail too, but it may have been read already.
    g_autofree char *shutdown = requests_shutdown_of(broker, member);
    if (!shutdown && !team_is_paused(broker) && !mail_is_waiting(broker, member->name))
        claim_best(broker, member);
}

static bool is_work_wait(const Call *call) {
    return call->op == &wire_ops[OP_WORK_WAIT] && !call->answered;
}

// A session has one work.wait at a time, and the later one stands.
static bool replace_older_wait(Broker *broker, Call *call, GError **error) {
    static const char message[] = "A later work.wait has taken the place of this one.";
    for (GList *place = waiters_queue(broker); place; place = place->next) {
        Call *other = place->data;
        if (!is_work_wait(other) || other->member_id != call->member->id)
            continue;
        if (other->client == call->client && other->counter > call->counter)
            return error_set(error, ERR_STALE, message);
        waiters_dismiss(broker, other, ERR_STALE, message);
    }
    return true;
}

static json_t *answer(Broker *broker, Call *call, const char *reason, const char *request_id) {
    Member *member = call->member;
    bool works = !request_id && !g_str_equal(reason, "timeout");
    member_set_status(broker, member, works ? WORKING : IDLE);
    bool with_claim = works && !g_str_equal(reason, "mail");
    return json_pack("{ss so ss?}", "reason", reason, "claim",
                     with_claim ? tasks_read_claim(broker, member) : json_null(), "request_id",
                     request_id);
}

// Starts the call's clock again if it now times something else. 0 stops it.
static void set_patience(Broker *broker, Call *call, Millis patience, bool for_lock) {
    if (call->patience == patience && call->for_lock == for_lock)
        return;
    call->patience = call->patience_left = patience;
    call->for_lock = for_lock;
    call->since = broker->now;
    if (patience > 0)
        broker_wake_at(broker, broker->now + patience);
}

static bool is_out_of_patience(const Call *call) {
    return call->patience > 0 && call->patience_left <= 0;
}

static json_t *stay_idle(Broker *broker, Call *call) {
    member_set_status(broker, call->member, IDLE);
    return call_wait_for(call, call->member->own_lane);
}

static json_t *idle_until_timeout(Broker *broker, Call *call) {
    set_patience(broker, call, CLAMP(arg_int(call, "idle_timeout_ms"), 0, HOURS(1e6)), false);
    return is_out_of_patience(call) ? answer(broker, call, "timeout", NULL)
                                    : stay_idle(broker, call);
}

static json_t *wait_with_task(Broker *broker, Call *call) {
    if (locks_is_waiting(broker, call->member)) {
        set_patience(broker, call, LOCK_PATIENCE, true);
        if (!is_out_of_patience(call))
            return stay_idle(broker, call);
        locks_stop_waiting(broker, call->member);
    }
    return answer(broker, call, "unfinished", NULL);
}

static json_t *wait_for_task(Broker *broker, Call *call) {
    if (claim_best(broker, call->member)) {
        call->fleeting = false;
        return answer(broker, call, "task", NULL);
    }
    const char *shared_lanes[] = {TOPIC_ANY_TASK, call->member->role_lane};
    for (size_t i = 0; i < G_N_ELEMENTS(shared_lanes) && shared_lanes[i]; i++) {
        waiters_exhaust(broker, shared_lanes[i]);
        call_wait_for(call, shared_lanes[i]);
    }
    return idle_until_timeout(broker, call);
}

json_t *on_work_wait(Broker *broker, Call *call, GError **error) {
    Member *member = call->member;
    call->fleeting = true;
    if (!call->place.data && !replace_older_wait(broker, call, error))
        return NULL;

    g_autofree char *shutdown = requests_shutdown_of(broker, member);
    if (shutdown)
        return answer(broker, call, "shutdown", shutdown);
    if (team_is_paused(broker))
        return idle_until_timeout(broker, call);
    if (mail_is_waiting(broker, member->name))
        return answer(broker, call, "mail", NULL);
    if (requests_plan_is_pending(broker, member)) {
        set_patience(broker, call, 0, false);
        return stay_idle(broker, call);
    }
    return member->task ? wait_with_task(broker, call) : wait_for_task(broker, call);
}

// Whether an open task is in one of the lanes that the call waits for. known remembers the lanes.
static bool work_may_come(Broker *broker, const Call *call, GHashTable *known) {
    for (size_t i = 0; i < MAX_TOPICS && call->topics[i]; i++) {
        void *open;
        if (!g_hash_table_lookup_extended(known, call->topics[i], NULL, &open)) {
            open = GINT_TO_POINTER(store_int(broker->store,
                                             "SELECT 1 FROM unfinished WHERE lane = ? AND"
                                             " status IN ('pending', 'in_progress')",
                                             call->topics[i]));
            g_hash_table_insert(known, call->topics[i], open);
        }
        if (open)
            return true;
    }
    return false;
}

void work_sweep(Broker *broker) {
    bool someone_works =
        store_int(broker->store, "SELECT 1 FROM teammates WHERE status IN ('starting', 'working')");
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (GList *place = waiters_queue(broker); place; place = place->next) {
        Call *call = place->data;
        if (!is_work_wait(call) || call->patience_left <= 0 ||
            (!call->for_lock && someone_works && work_may_come(broker, call, known)))
            continue;
        call->patience_left -= broker->now - MAX(call->since, broker->swept_at);
        if (call->patience_left > 0)
            broker_wake_at(broker, broker->now + call->patience_left);
        else
            waiters_wake_call(broker, call);
    }
}
