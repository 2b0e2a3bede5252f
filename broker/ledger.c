#include "broker/ledger.h"

#include "base/text.h"
#include "broker/events.h"
#include "broker/leases.h"
#include "broker/team.h"
#include "broker/waiters.h"

#define LONGEST_HOLD HOURS(1)
#define LARGEST_AMOUNT 1e12 // of one call, which keeps the sums far from overflow

#define USAGE_COLUMNS                                                                              \
    "coalesce(sum(calls), 0) AS calls, coalesce(sum(input), 0) AS input,"                          \
    " coalesce(sum(cache_read), 0) AS cache_read, coalesce(sum(cache_write), 0) AS cache_write,"   \
    " coalesce(sum(output), 0) AS output, total(usd) AS usd,"                                      \
    " coalesce(sum(input + cache_read + cache_write + output), 0) AS tokens,"                      \
    " coalesce(sum(unpriced), 0) AS unpriced"

// NULL if there is none.
static json_t *read_budget(Broker *broker) {
    return store_row(broker->store,
                     "SELECT budget_usd AS usd, budget_tokens AS tokens, spent_usd, spent_tokens"
                     " FROM team WHERE coalesce(budget_usd, budget_tokens) IS NOT NULL");
}

bool ledger_check_budget(Broker *broker, GError **error) {
    g_autoptr(json_t) budget = read_budget(broker);
    double usd = value_number(budget, "usd"), spent_usd = value_number(budget, "spent_usd");
    json_int_t tokens = value_int(budget, "tokens"), spent = value_int(budget, "spent_tokens");
    if (usd > 0 && spent_usd >= usd)
        return error_set(error, ERR_BUDGET,
                         "The budget is spent: $%.2f of $%.2f. Raise it with muster budget.",
                         spent_usd, usd);
    if (tokens > 0 && spent >= tokens)
        return error_set(error, ERR_BUDGET,
                         "The budget is spent: %lld of %lld tokens. Raise it with muster budget.",
                         spent, tokens);
    return true;
}

// Pauses the team if the budget is spent, and says whether it is.
static bool enforce_budget(Broker *broker) {
    g_autoptr(GError) spent = NULL;
    if (ledger_check_budget(broker, &spent))
        return false;
    team_pause(broker, PAUSE_BUDGET, spent->message);
    waiters_wake(broker, TOPIC_LEDGER);
    return true;
}

static void show_held(Broker *broker, const Member *member, Millis left) {
    g_autofree char *duration = text_duration(left + 999);
    g_autofree char *activity =
        g_strdup_printf("held by the team's rate limit (429), waiting %s", duration);
    leases_set_activity(broker, member->id, activity);
    events_hint(broker, "hint.activity", "member", member->name, "activity", activity);
}

json_t *on_ledger_admit(Broker *broker, Call *call, GError **error) {
    if (!ledger_check_budget(broker, error) ||
        (!member_is_lead(call->member) && !team_check_running(broker, error)))
        return NULL;
    if (!arg_bool(call, "priced") && store_int(broker->store, "SELECT budget_usd > 0 FROM team"))
        return refuse(error, ERR_ACCOUNT,
                      "The team has a dollar budget, but the model %s has no price. Give it one in "
                      "the config file, or use --max-budget-tokens instead.",
                      arg_text(call, "model"));
    Millis left =
        store_int(broker->store, "SELECT until FROM holds WHERE api = ?", arg(call, "api")) -
        broker->now;
    if (left <= 0)
        return json_object();
    if (arg_bool(call, "at_once"))
        return json_pack("{sI}", "held_ms", (json_int_t)left);
    if (!call->place.data)
        show_held(broker, call->member, left);
    return call_wait_for(call, TOPIC_LEDGER);
}

json_t *on_ledger_record(Broker *broker, Call *call, GError **error) {
    static const char *const amounts[] = {"input", "cache_read", "cache_write", "output", "usd"};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++) {
        double amount = value_number(call->args, amounts[i]);
        if (amount < 0 || amount > LARGEST_AMOUNT)
            return refuse(error, ERR_INVALID, "%g is no possible amount for %s.", amount,
                          amounts[i]);
    }
    int64_t input = arg_int(call, "input"), output = arg_int(call, "output");
    int64_t read = arg_int(call, "cache_read"), written = arg_int(call, "cache_write");
    double usd = value_number(call->args, "usd");
    store_run(broker->store,
              "INSERT INTO usage VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE"
              " SET calls = calls + 1, input = input + ?3, cache_read = cache_read + ?4,"
              " cache_write = cache_write + ?5, output = output + ?6, usd = usd + ?7,"
              " unpriced = unpriced + ?8",
              arg_bool(call, "subagent") ? NAME_SUBAGENT : call->member->name,
              arg_int(call, "task_id"), input, read, written, output, usd, !arg(call, "usd"));
    store_run(broker->store,
              "UPDATE team SET spent_usd = spent_usd + ?, spent_tokens = spent_tokens + ?", usd,
              input + read + written + output);
    events_hint(broker, "hint.usage");
    enforce_budget(broker);
    return json_object();
}

json_t *on_ledger_hold(Broker *broker, Call *call, GError **error) {
    Millis until = broker->now + CLAMP(arg_int(call, "duration_ms"), 0, LONGEST_HOLD);
    store_run(broker->store,
              "INSERT INTO holds VALUES (?1, ?2) ON CONFLICT DO UPDATE SET until = max(until, ?2)",
              arg(call, "api"), until);
    broker_wake_at(broker, until);
    return json_object();
}

void ledger_end_holds(Broker *broker, Millis through) {
    if (store_run(broker->store, "DELETE FROM holds WHERE until <= ?", through))
        waiters_wake(broker, TOPIC_LEDGER);
}

void ledger_sweep(Broker *broker) {
    if (!store_int(broker->store, "SELECT count(*) FROM holds"))
        return;
    Millis latest = broker->now + LONGEST_HOLD; // the clock may have been set back
    store_run(broker->store, "UPDATE holds SET until = ?1 WHERE until > ?1", latest);
    ledger_end_holds(broker, broker->now);
    broker_wake_at(broker,
                   store_int(broker->store, "SELECT coalesce(min(until), ?) FROM holds", latest));
}

json_t *on_ledger_budget(Broker *broker, Call *call, GError **error) {
    if (value_number(call->args, "usd") < 0 || arg_int(call, "tokens") < 0)
        return refuse(error, ERR_INVALID, "A budget cannot be negative. 0 removes it.");
    g_autoptr(json_t) before = read_budget(broker);
    if (!before || arg_bool(call, "restart"))
        store_run(broker->store, "UPDATE team SET budget_usd = NULL, budget_tokens = NULL,"
                                 " spent_usd = 0, spent_tokens = 0");
    store_run(broker->store,
              "UPDATE team SET budget_usd = nullif(coalesce(?, budget_usd), 0),"
              " budget_tokens = nullif(coalesce(?, budget_tokens), 0)",
              arg(call, "usd"), arg(call, "tokens"));

    g_autoptr(json_t) budget = read_budget(broker);
    events_emit(broker, "budget.set", "usd", value_get(budget, "usd"), "tokens",
                value_get(budget, "tokens"));
    events_hint(broker, "hint.usage");
    if (!enforce_budget(broker) && team_is_paused_by(broker, PAUSE_BUDGET))
        team_resume(broker);
    return on_ledger_usage(broker, call, error);
}

json_t *on_ledger_usage(Broker *broker, Call *call, GError **error) {
    Store *store = broker->store;
    json_t *tasks = arg_bool(call, "by_task")
                        ? store_rows(store,
                                     "SELECT * FROM (SELECT task, " USAGE_COLUMNS " FROM usage"
                                     " WHERE task <> 0 GROUP BY task ORDER BY tokens DESC LIMIT +?)"
                                     " ORDER BY task",
                                     LIMIT_USAGE_TASKS)
                        : NULL;
    return json_pack(
        "{so so so* so?}", "total", store_row(store, "SELECT " USAGE_COLUMNS " FROM usage"),
        "agents",
        store_rows(store, "SELECT agent AS name, " USAGE_COLUMNS " FROM usage GROUP BY agent"),
        "tasks", tasks, "budget", read_budget(broker));
}
