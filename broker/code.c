#include "broker/code.h"

#include "broker/events.h"
#include "broker/packs.h"
#include "broker/tasks.h"
#include "broker/waiters.h"

char *code_head(Broker *broker) {
    return store_text(broker->store, "SELECT [commit] FROM commits ORDER BY number DESC");
}

json_t *on_code_head(Broker *broker, Call *call, GError **error) {
    g_autofree char *head = code_head(broker);
    g_autofree char *root =
        store_text(broker->store, "SELECT [commit] FROM commits ORDER BY number");
    json_t *origin =
        head ? store_row(broker->store, "SELECT origin_host AS host, origin_path AS path FROM team")
             : NULL;
    json_int_t open = tasks_count(broker, "pending") + tasks_count(broker, "in_progress");
    return json_pack("{ss? ss? so? sI}", "head", head, "root", root, "origin", origin, "open",
                     open);
}

json_t *on_code_commits(Broker *broker, Call *call, GError **error) {
    bool more;
    json_t *commits =
        store_page(broker->store, PAGE_BYTES, &more,
                   "SELECT [commit], base, pack, chunks, task, time FROM commits WHERE number >"
                   " (SELECT coalesce(max(number), 0) FROM commits WHERE [commit] = ?)"
                   " ORDER BY number",
                   arg(call, "after"));
    return json_pack("{so sb}", "commits", commits, "more", more);
}

static bool wants_turn(const Call *call) {
    return call->op == &wire_ops[OP_CODE_TAKE_TURN] && !call->answered;
}

static bool has_turn(const Broker *broker, const Client *client) {
    return g_strcmp0(broker->turn, client->id) == 0;
}

static void give_turn(Broker *broker, const Call *call) {
    g_free(broker->turn);
    broker->turn = call ? g_strdup(call->client->id) : NULL;
    broker->turn_member = call ? call->member_id : 0;
}

// To whoever has waited longest and is still there.
static void pass_turn_on(Broker *broker) {
    for (GList *place = waiters_queue(broker); place; place = place->next) {
        Call *call = place->data;
        if (wants_turn(call) && !waiters_is_silent(broker, call->client) &&
            !has_turn(broker, call->client)) {
            give_turn(broker, call);
            waiters_wake(broker, TOPIC_TURN);
            return;
        }
    }
    give_turn(broker, NULL);
}

json_t *on_code_take_turn(Broker *broker, Call *call, GError **error) {
    if (!broker->turn && !waiters_is_silent(broker, call->client))
        give_turn(broker, call);
    if (!has_turn(broker, call->client))
        return call_wait_for(call, TOPIC_TURN);
    waiters_exhaust(broker, TOPIC_TURN);
    return on_code_head(broker, call, error);
}

json_t *on_code_end_turn(Broker *broker, Call *call, GError **error) {
    for (GSList *item = call->client->waiting; item; item = item->next)
        if (wants_turn(item->data) && ((Call *)item->data)->counter < call->counter)
            waiters_dismiss(broker, item->data, ERR_STALE, "The wait for the turn was given up.");
    if (has_turn(broker, call->client))
        pass_turn_on(broker);
    return json_object();
}

void code_end_turn_of(Broker *broker, const Member *member) {
    if (broker->turn_member == member->id)
        pass_turn_on(broker);
}

void code_sweep(Broker *broker) {
    Client *holder = broker->turn ? waiters_client(broker, broker->turn) : NULL;
    if (!holder || waiters_is_silent(broker, holder))
        pass_turn_on(broker);
    else
        broker_wake_at(broker, holder->heard_at + broker->timeouts.lease);
}

// Clients hand these to git, so nothing but an id may pass.
bool code_check_id(const Call *call, const char *name, GError **error) {
    const char *id = value_text_or(call->args, name, "");
    size_t digits = strspn(id, "0123456789abcdef");
    return (!id[digits] && (digits == 40 || digits == 64)) ||
           error_set(error, ERR_INVALID, "%s needs a whole commit id as %s.", call->op->name, name);
}

static bool check_base(Broker *broker, const Call *call, GError **error) {
    g_autofree char *head = code_head(broker);
    return g_strcmp0(head, arg_text(call, "base")) == 0 ||
           error_set(error, ERR_STALE, "The team head has moved to %s. Merge it, and try again.",
                     head ? head : "nothing");
}

static bool stays(const Call *call) {
    return g_strcmp0(arg_text(call, "head"), arg_text(call, "base")) == 0;
}

bool code_check_move(Broker *broker, const Call *call, GError **error) {
    return code_check_id(call, "head", error) && code_check_id(call, "base", error) &&
           check_base(broker, call, error) &&
           (stays(call) || packs_check_whole(broker, call, error));
}

static void append_commit(Broker *broker, const Call *call, const char *base, int64_t task) {
    packs_seal(broker, arg_text(call, "pack"));
    store_run(broker->store,
              "INSERT INTO commits ([commit], base, pack, chunks, task, time)"
              " VALUES (?, ?, ?, ?, ?, ?)",
              arg(call, "head"), base, arg(call, "pack"), arg(call, "chunks"), param_id(task),
              broker->now);
    events_emit(broker, task ? "code.landed" : "code.pushed", "task", param_id(task), "member",
                call->member ? call->member->name : NULL, "head", arg(call, "head"), "base", base);
}

bool code_move(Broker *broker, const Call *call, int64_t task) {
    if (has_turn(broker, call->client))
        pass_turn_on(broker);
    if (!stays(call))
        append_commit(broker, call, arg_text(call, "base"), task);
    return !stays(call);
}

static bool start_history(Broker *broker, const Call *call, bool replaces, GError **error) {
    if (!code_check_id(call, "head", error) || !packs_check_whole(broker, call, error) ||
        (arg(call, "base") && !check_base(broker, call, error)))
        return false;
    if (replaces && tasks_count(broker, "in_progress") > 0)
        return error_set(error, ERR_STALE,
                         "A new history cannot start while a task is in progress. Push onto the "
                         "team head instead.");

    packs_abandon_history(broker);
    store_run(broker->store, "DELETE FROM commits");
    store_run(broker->store, "DELETE FROM saves");
    store_run(broker->store, "UPDATE team SET origin_host = ?, origin_path = ?", arg(call, "host"),
              arg(call, "path"));
    append_commit(broker, call, NULL, 0);
    if (has_turn(broker, call->client))
        pass_turn_on(broker);
    return true;
}

json_t *on_code_push(Broker *broker, Call *call, GError **error) {
    g_autofree char *head = code_head(broker);
    if (!head || arg_bool(call, "new_history"))
        return start_history(broker, call, head != NULL, error) ? json_object() : NULL;
    if (!check_base(broker, call, error) || !code_check_move(broker, call, error))
        return NULL;
    code_move(broker, call, 0);
    return json_object();
}
