#include "broker/team.h"

#include "broker/attempts.h"
#include "broker/events.h"
#include "broker/ledger.h"
#include "broker/mail.h"
#include "broker/quiet.h"
#include "broker/tasks.h"
#include "broker/waiters.h"

enum { FAILURES_TO_PAUSE = 5 };

json_t *team_settings(Broker *broker) {
    return store_row(broker->store,
                     "SELECT [check], setup, check_timeout, recheck, plan_approver FROM team");
}

json_t *team_describe(Broker *broker) {
    json_t *team = store_row(broker->store, "SELECT id, name FROM team");
    json_object_set_new(team, "settings", team_settings(broker));
    return team;
}

bool team_is_paused(Broker *broker) {
    return store_int(broker->store, "SELECT pause_cause IS NOT NULL FROM team");
}

bool team_is_paused_by(Broker *broker, const char *cause) {
    return store_int(broker->store, "SELECT pause_cause = ? FROM team", cause);
}

bool team_check_running(Broker *broker, GError **error) {
    g_autofree char *reason = store_text(broker->store, "SELECT pause_reason FROM team");
    return !reason || error_set(error, ERR_PAUSED, "The team is paused. %s", reason);
}

void team_pause(Broker *broker, const char *cause, const char *reason) {
    if (!store_run(broker->store,
                   "UPDATE team SET pause_cause = ?1, pause_reason = ?2"
                   " WHERE pause_cause IS NULL OR (?1 = '" PAUSE_USER "' AND pause_cause <> ?1)",
                   cause, reason))
        return;
    events_emit(broker, "team.paused", "cause", cause, "reason", reason);
    g_autoptr(json_t) owners =
        store_column(broker->store, "SELECT id FROM members WHERE task IS NOT NULL");
    VALUE_EACH (id, owners) {
        g_autoptr(Member) owner = member_by_id(broker, json_integer_value(id));
        if (owner)
            attempt_revoke(broker, owner, OUTCOME_PAUSED, "The team was paused.");
    }
    mail_notice(broker, NAME_LEAD, "team_paused", NULL, "The team is paused. %s", reason);
    waiters_wake_all(broker);
}

void team_resume(Broker *broker) {
    if (!store_run(broker->store, "UPDATE team SET pause_cause = NULL, pause_reason = NULL,"
                                  " failures = 0 WHERE pause_cause IS NOT NULL"))
        return;
    events_emit(broker, "team.resumed");
    mail_drop(broker, NAME_LEAD, "team_paused", NULL);
    waiters_wake_all(broker);
}

void team_note_success(Broker *broker) {
    store_run(broker->store, "UPDATE team SET failures = 0 WHERE failures > 0");
}

void team_note_failure(Broker *broker) {
    store_run(broker->store, "UPDATE team SET failures = failures + 1");
    if (store_int(broker->store, "SELECT failures FROM team") >= FAILURES_TO_PAUSE)
        team_pause(broker, PAUSE_FAILURES,
                   "Five tasks have failed in a row. Mend the cause, then run muster resume.");
}

void team_forget_failure(Broker *broker) {
    store_run(broker->store, "UPDATE team SET failures = failures - 1 WHERE failures > 0");
}

static json_t *count_teammates(Broker *broker) {
    json_t *counts = json_object();
    for (MemberStatus status = STARTING; status <= LOST; status++)
        value_set_int(counts, member_status_name(status),
                      store_int(broker->store, "SELECT count(*) FROM teammates WHERE status = ?",
                                member_status_name(status)));
    return counts;
}

json_t *on_team_status(Broker *broker, Call *call, GError **error) {
    bool quiet = quiet_holds(broker);
    g_autoptr(Member) lead = member_by_name(broker, NAME_LEAD);
    json_t *paused = store_row(broker->store, "SELECT pause_cause AS cause, pause_reason AS reason"
                                              " FROM team WHERE pause_cause IS NOT NULL");
    g_autoptr(GError) spent = NULL;
    ledger_check_budget(broker, &spent);
    return json_pack("{so sb so? ss? so so sb so sI}", "team", team_describe(broker), "quiet",
                     quiet, "paused", paused, "budget_spent", spent ? spent->message : NULL,
                     "tasks", tasks_tally(broker), "teammates", count_teammates(broker), "lead",
                     member_is_live(lead), "stuck", quiet ? quiet_explain(broker) : json_array(),
                     "seq", (json_int_t)events_latest(broker));
}

json_t *on_team_wait(Broker *broker, Call *call, GError **error) {
    bool for_quiet = arg_bool(call, "quiet");
    if (!call->member && !for_quiet)
        return refuse(error, ERR_INVALID, "team.wait needs a session, or quiet.");
    bool mail = call->member && mail_is_waiting(broker, call->member->name);
    if (mail || (for_quiet && quiet_holds(broker))) {
        json_t *status = on_team_status(broker, call, error);
        json_object_set_new(status, "mail", json_boolean(mail));
        return status;
    }
    if (call->member)
        call_wait_for(call, call->member->own_lane);
    return for_quiet ? call_wait_for(call, TOPIC_QUIET) : NULL;
}

json_t *on_team_configure(Broker *broker, Call *call, GError **error) {
    const char *approver = value_text_or(call->args, "plan_approver", "lead");
    if (!g_str_equal(approver, "lead") && !g_str_equal(approver, "human"))
        return refuse(error, ERR_INVALID, "plan_approver must be lead or human.");
    if (value_number(call->args, "check_timeout") < 0)
        return refuse(error, ERR_INVALID, "check_timeout cannot be negative.");

    g_autoptr(json_t) before = team_describe(broker);
    store_run(broker->store,
              "UPDATE team SET name = nullif(coalesce(?, name), ''),"
              " [check] = nullif(coalesce(?, [check]), ''), setup = nullif(coalesce(?, setup), ''),"
              " check_timeout = coalesce(?, check_timeout), recheck = coalesce(?, recheck),"
              " plan_approver = coalesce(?, plan_approver)",
              arg(call, "name"), arg(call, "check"), arg(call, "setup"), arg(call, "check_timeout"),
              arg(call, "recheck"), arg(call, "plan_approver"));
    json_t *team = team_describe(broker);
    if (!json_equal(before, team))
        events_emit(broker, "team.configured");
    return team;
}

json_t *on_team_pause(Broker *broker, Call *call, GError **error) {
    team_pause(broker, PAUSE_USER, "The user has paused it; muster resume ends that.");
    return json_object();
}

json_t *on_team_resume(Broker *broker, Call *call, GError **error) {
    if (!ledger_check_budget(broker, error))
        return NULL;
    team_resume(broker);
    ledger_end_holds(broker, INT64_MAX);
    return json_object();
}

static Millis offered(const Call *call, const char *name, Millis current) {
    return arg(call, name) ? CLAMP(arg_int(call, name), 0, SECONDS(1e9)) : current;
}

json_t *on_broker_configure(Broker *broker, Call *call, GError **error) {
    Timeouts *timeouts = &broker->timeouts;
    Millis lease = MIN(offered(call, "lease_ms", timeouts->lease), LONGEST_LEASE);
    if (lease < SHORTEST_LEASE)
        return refuse(error, ERR_INVALID, "A lease must be at least 0.1 seconds.");
    // Others would be lost before their next heartbeat told them of a shorter lease.
    bool alone = g_hash_table_size(broker->leases) == (call->member ? 1 : 0);
    if (broker->on_demand)
        *timeouts = (Timeouts){alone ? lease : MAX(lease, timeouts->lease),
                               offered(call, "shutdown_ms", timeouts->shutdown),
                               offered(call, "plan_ms", timeouts->plan)};
    return json_pack("{sI sI sI sb sb}", "lease_ms", (json_int_t)timeouts->lease, "shutdown_ms",
                     (json_int_t)timeouts->shutdown, "plan_ms", (json_int_t)timeouts->plan,
                     "on_demand", broker->on_demand, "listening",
                     broker->network.listening && !broker->network.tunnel_port);
}

json_t *on_broker_stop(Broker *broker, Call *call, GError **error) {
    if (call->key)
        return refuse(error, ERR_DENIED, "A broker can be stopped only on its own host.");
    if (!broker->on_demand)
        return refuse(
            error, ERR_TAKEN,
            "A broker is running on this state folder. Stop it first, where it was started.");
    if (g_hash_table_size(broker->leases) > 0)
        return refuse(error, ERR_TAKEN,
                      "The team is running. End the lead and run muster stop first.");
    broker->stopping = true;
    return json_object();
}
