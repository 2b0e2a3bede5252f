#include "broker/leases.h"

#include "broker/attempts.h"
#include "broker/code.h"
#include "broker/events.h"
#include "broker/locks.h"
#include "broker/mail.h"
#include "broker/roster.h"
#include "broker/waiters.h"

typedef struct {
    int64_t member; // first, for it is the key
    Millis ends_at;
    char *activity;
} Lease;

static void lease_free(void *lease) {
    g_free(((Lease *)lease)->activity);
    g_free(lease);
}

GHashTable *leases_new(void) {
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, lease_free, NULL);
}

static Lease *lease_of(Broker *broker, int64_t member) {
    return g_hash_table_lookup(broker->leases, &member);
}

void leases_grant(Broker *broker, int64_t member) {
    Lease *lease = lease_of(broker, member);
    if (!lease) {
        lease = g_new0(Lease, 1);
        lease->member = member;
        g_hash_table_add(broker->leases, lease);
    }
    lease->ends_at = broker->now + broker->timeouts.lease;
}

void leases_end(Broker *broker, const Member *member) {
    g_hash_table_remove(broker->leases, &member->id);
    code_end_turn_of(broker, member);
    waiters_wake(broker, member->own_lane);
    waiters_wake(broker, TOPIC_ROSTER);
}

const char *leases_activity(Broker *broker, int64_t member) {
    Lease *lease = lease_of(broker, member);
    return lease ? lease->activity : NULL;
}

void leases_set_activity(Broker *broker, int64_t member, const char *activity) {
    Lease *lease = lease_of(broker, member);
    g_free(lease->activity);
    lease->activity = *activity ? g_strdup(activity) : NULL;
}

void leases_lose(Broker *broker, Member *member, const char *reason) {
    int64_t task = member->task;
    member->status = LOST;
    store_run(broker->store,
              "UPDATE members SET lost_status = status, lost_task = task, status = 'lost',"
              " reason = ?, gone_at = ?, start_by = NULL WHERE id = ?",
              reason, broker->now, member->id);
    events_emit(broker, "member.lost", "member", member->name, "task", param_id(task), "reason",
                reason);
    if (!member_is_lead(member)) {
        g_autofree char *held =
            task ? g_strdup_printf(" It held task #%" G_GINT64_FORMAT ".", task) : g_strdup("");
        mail_notice(broker, NAME_LEAD, "member_lost", mail_about(task, member->attempt),
                    "%s is lost. %s%s", member->name, reason, held);
    }
    if (locks_any_held(broker, member))
        mail_notice(
            broker, member->name, "locks_lost", NULL,
            "Your locks ended while you were out of touch. Take again those that you still need.");
    if (task) {
        g_autofree char *note = g_strdup_printf("%s was lost. %s", member->name, reason);
        attempt_end(broker, member, OUTCOME_LOST, note);
    }
    locks_release_all(broker, member);
    leases_end(broker, member);
}

static void revive(Broker *broker, Member *member) {
    g_autoptr(json_t) before = store_row(
        broker->store, "SELECT lost_status, lost_task FROM members WHERE id = ?", member->id);
    store_run(broker->store,
              "UPDATE members SET status = lost_status, lost_task = NULL, reason = NULL,"
              " gone_at = NULL WHERE id = ?",
              member->id);
    member->status = member_status_named(value_text(before, "lost_status"));
    events_emit(broker, "member.returned", "member", member->name);
    if (value_get(before, "lost_task"))
        attempt_resume(broker, member, value_int(before, "lost_task"));
    waiters_wake(broker, member->own_lane);
}

void leases_renew(Broker *broker, Member *member) {
    leases_grant(broker, member->id);
    if (member->status == LOST)
        revive(broker, member);
}

void leases_restart(Broker *broker) {
    g_autoptr(json_t) ids =
        store_column(broker->store, "SELECT id FROM members WHERE session IS NOT NULL AND"
                                    " status IN ('starting', 'working', 'idle')");
    VALUE_EACH (id, ids) {
        leases_grant(broker, json_integer_value(id));
    }
    store_run(broker->store, "UPDATE members SET start_by = ? WHERE start_by IS NOT NULL",
              broker->now + START_TIMEOUT);
    store_run(broker->store, "UPDATE members SET stop_by = ? WHERE stop_by IS NOT NULL",
              broker->now + broker->timeouts.shutdown);
}

static int compare_ids(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void sweep_silent(Broker *broker) {
    g_autoptr(GArray) silent = g_array_new(FALSE, FALSE, sizeof(int64_t));
    GHashTableIter leases;
    g_hash_table_iter_init(&leases, broker->leases);
    for (void *item; g_hash_table_iter_next(&leases, &item, NULL);) {
        Lease *lease = item;
        if (lease->ends_at > broker->now) {
            broker_wake_at(broker, lease->ends_at);
        } else {
            g_array_append_val(silent, lease->member);
            g_hash_table_iter_remove(&leases);
        }
    }
    g_array_sort(silent, compare_ids);
    for (guint i = 0; i < silent->len; i++) {
        g_autoptr(Member) member = member_by_id(broker, g_array_index(silent, int64_t, i));
        if (!member_is_live(member) || !member->joined)
            continue;
        if (store_int(broker->store, "SELECT stop_by FROM members WHERE id = ?", member->id))
            roster_dismiss(broker, member, "It fell silent during a forced shutdown.", false);
        else
            leases_lose(broker, member, "Nothing was heard from it for a whole lease.");
    }
}

// Those who were to have joined by now, or to have obeyed a forced shutdown.
static void sweep_overdue(Broker *broker) {
    g_autoptr(json_t) rows =
        store_rows(broker->store, "SELECT id, coalesce(stop_by, start_by) AS due_at, stop_by"
                                  " FROM members WHERE coalesce(stop_by, start_by) IS NOT NULL");
    VALUE_EACH (row, rows) {
        if (value_int(row, "due_at") > broker->now) {
            broker_wake_at(broker, value_int(row, "due_at"));
            continue;
        }
        g_autoptr(Member) member = member_by_id(broker, value_int(row, "id"));
        if (member && value_get(row, "stop_by"))
            roster_dismiss(broker, member, "It did not obey a forced shutdown in time.", false);
        else if (member)
            leases_lose(broker, member, "It was launched, but never joined.");
    }
}

void leases_sweep(Broker *broker) {
    sweep_silent(broker);
    sweep_overdue(broker);
}

json_t *on_ping(Broker *broker, Call *call, GError **error) {
    return json_pack("{sI}", "lease_ms", (json_int_t)broker->timeouts.lease);
}
