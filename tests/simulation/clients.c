#include "tests/simulation/clients.h"

#include "tests/simulation/oracle.h"

// There are more processes than names, so some try for a name that is in use.
static const char *const names[N_NAMES] = {"lead", "ann", "bob", "cat", "dan", "eve"};
static const char *const paths[] = {"src", "src/a", "src/b", "docs"};

void client_clear(Process *process) {
    json_decref(process->request);
    json_decref(process->claim);
    json_decref(process->former_claim);
    json_decref(process->next);
    g_free(process->session);
    g_queue_clear(&process->inbox.owed);
}

void client_start(World *world, Process *process) {
    int slot = (int)(process - world->processes);
    client_clear(process);
    *process = (Process){.pid = ++world->last_pid,
                         .name = slot == USER ? NULL : names[(slot - 1) % N_NAMES],
                         .require_plan = chance(world, 0.3)};
}

static json_t *envelope(Process *process, const char *op, json_t *args) {
    json_int_t counter = ++process->counter;
    g_autofree char *id = g_strdup_printf("%d:%lld", process->pid, counter);
    json_int_t settled = process->request ? value_int(process->request, "settled") : counter;
    return json_pack("{si ss ss so* ss* sI}", "v", WIRE_VERSION, "id", id, "op", op, "args", args,
                     "session", process->session, "settled", settled);
}

json_t *client_ping(Process *process) { return envelope(process, "ping", NULL); }

#define ASK(op, ...) (process->request = envelope(process, op, json_pack(__VA_ARGS__)))
#define THEN(op, ...) (process->next = json_pack("[so]", op, json_pack(__VA_ARGS__)))

// Text that no other request has.
static json_t *unique(const Process *process) {
    return json_sprintf("%d:%lld", process->pid, process->counter + 1);
}

static const char *any_teammate(World *world) { return names[1 + pick(world, N_NAMES - 1)]; }

static int recent_task(World *world, int count) { return MAX(count - pick(world, 12), 1); }

static void send_mail(World *world, Process *process) {
    ASK("mail.send", "{ss so sb}", "to", names[pick(world, N_NAMES)], "content", unique(process),
        "worked", true);
}

static void decide_as_user(World *world, Process *process) {
    int roll = pick(world, 100), count = oracle_count_tasks(world);
    int task = recent_task(world, count), blocker = recent_task(world, count);
    if (world->healing && roll < 10) {
        ASK("team.resume", "{}");
    } else if (world->healing) {
        if ((task = oracle_dead_task(world)))
            ASK("task.retry", "{si}", "task_id", task);
    } else if (roll < 60) {
        const char *assignee = roll < 6 ? any_teammate(world) : NULL;
        ASK("task.add", "{so si ss* ss* so*}", "subject", unique(process), "priority", roll % 3,
            "assignee", assignee, "role", roll % 7 ? NULL : "coder", "blocked_by",
            roll % 2 ? json_pack("[ii]", task, blocker) : NULL);
    } else if (roll < 68) {
        ASK("task.update", "{si s[i]}", "task_id", task, "blocked_by", blocker);
    } else if (roll < 72) {
        ASK("task.update", "{si ss}", "task_id", task, "assignee", any_teammate(world));
    } else if (roll < 82) {
        ASK(roll < 75 ? "task.cancel" : "task.retry", "{si}", "task_id", task);
    } else if (roll < 92) {
        ASK(roll < 83 ? "team.pause" : "team.resume", "{}");
    } else {
        send_mail(world, process);
    }
}

static void decide_as_lead(World *world, Process *process) {
    int roll = pick(world, 100);
    if (roll < 50)
        ASK("member.self", "{}");
    else if (roll < 75 || world->healing)
        ASK("mail.read", "{}");
    else if (roll < 80)
        ASK("request.shutdown", "{ss sb}", "name", any_teammate(world), "force", roll < 77);
    else
        send_mail(world, process);
}

static void land(World *world, Process *process, json_t *which) {
    g_autofree char *head = g_strdup_printf("%020d%020lld", process->pid, process->counter);
    json_object_set_new(which, "claim_next", json_boolean(chance(world, 0.7)));
    process->next = json_pack("[so]", "task.complete", which);
    if (!value_get(process->claim, "head") || chance(world, 0.5))
        return;
    json_object_update_new(which,
                           json_pack("{ss sO ss si}", "head", head, "base",
                                     value_get(process->claim, "head"), "pack", head, "chunks", 1));
    ASK("pack.put", "{ss si ss}", "pack", head, "index", 0, "data", "PACK");
}

static void decide_with_task(World *world, Process *process) {
    int roll = world->healing ? 0 : pick(world, 100);
    bool confused = roll > 0 && process->former_claim && chance(world, 0.1);
    json_t *claim = confused ? process->former_claim : process->claim;
    g_autoptr(json_t) which =
        json_pack("{sO sO ss ss}", "task_id", value_get(claim, "id"), "attempt",
                  value_get(claim, "attempt"), "reason", "No", "note", "Later");
    if (roll < 25)
        land(world, process, json_incref(which));
    else if (roll < 45)
        ASK(roll < 28 ? "task.fail" : "task.release", "O", which);
    else if (roll < 65)
        ASK(roll < 60 ? "lock.acquire" : "lock.release", "{ss}", "resource", paths[roll % 4]);
    else if (roll < 75)
        ASK("ledger.record", "{ss si}", "model", "m", "input", 1);
    else if (roll < 85)
        send_mail(world, process);
    else
        ASK(roll < 96 ? "mail.read" : roll < 99 ? "work.wait" : "member.leave", "{}");
}

static void push_first_code(Process *process) {
    ASK("pack.put", "{ss si ss}", "pack", "root", "index", 0, "data", "PACK");
    THEN("code.push", "{so ss si}", "head", json_sprintf("%040d", 0), "pack", "root", "chunks", 1);
}

void client_decide(World *world, Process *process) {
    g_autoptr(json_t) next = g_steal_pointer(&process->next);
    if (next)
        ASK(json_string_value(json_array_get(next, 0)), "O", json_array_get(next, 1));
    else if (!process->name && process->counter < 2)
        push_first_code(process);
    else if (!process->name)
        decide_as_user(world, process);
    else if (!process->session &&
             chance(world, process->counter < 3 || world->healing ? 0.5 : 0.003))
        ASK("member.join", "{ss si sb ss*}", "name", process->name, "pid", process->pid,
            "require_plan", process->require_plan, "role", process->name[0] < 'c' ? "coder" : NULL);
    else if (!process->session)
        return;
    else if (g_str_equal(process->name, "lead"))
        decide_as_lead(world, process);
    else if (process->claim)
        decide_with_task(world, process);
    else if (!world->healing && chance(world, 0.2))
        ASK("task.claim", "{si}", "task_id", recent_task(world, oracle_count_tasks(world)));
    else
        ASK("work.wait", "{}");
}

static void believe(Process *process, json_t *claim) {
    if (process->claim) {
        json_decref(process->former_claim);
        process->former_claim = process->claim;
    }
    process->claim = json_incref(claim);
}

static void hear_refusal(Process *process, const char *op, const json_t *error) {
    g_clear_pointer(&process->next, json_decref);
    process->exited = value_is(error, "code", "gone");
    if (value_is(error, "code", "stale"))
        believe(process, NULL);
    if (g_str_equal(op, "task.complete") && value_is(error, "code", "denied")) {
        believe(process, NULL); // work.wait brings the answer, and then the claim again
        THEN("request.plan", "{ss}", "plan", "Do it");
    } else if (g_str_equal(op, "request.answer") && !g_str_equal(process->name, "lead")) {
        THEN("member.leave", "{}");
    }
}

static void hear_wake_up(World *world, Process *process, const json_t *result) {
    believe(process, value_get(result, "claim"));
    if (value_is(result, "reason", "mail"))
        THEN("mail.read", "{}");
    else if (value_is(result, "reason", "shutdown"))
        THEN("request.answer", "{sO ss sb}", "request_id", value_get(result, "request_id"), "kind",
             "shutdown", "approve", chance(world, 0.5));
}

static void hear_requests(World *world, Process *process, const json_t *requests) {
    VALUE_EACH (request, requests) {
        if (value_is(request, "kind", "plan") && !process->next)
            THEN("request.answer", "{sO ss sb}", "request_id", value_get(request, "id"), "kind",
                 "plan", "approve", chance(world, 0.8));
    }
}

static void hear_result(World *world, Process *process, const char *op, json_t *result) {
    json_t *mail = value_get(result, "mail");
    if (g_str_equal(op, "member.join"))
        process->session = g_strdup(value_text(result, "session"));
    else if (g_str_equal(op, "member.leave"))
        process->exited = true;
    else if (g_str_equal(op, "member.self"))
        hear_requests(world, process, value_get(result, "requests"));
    else if (g_str_equal(op, "work.wait"))
        hear_wake_up(world, process, result);
    else if (process->name && g_str_has_prefix(op, "task."))
        believe(process, g_str_equal(op, "task.claim") ? result : value_get(result, "next"));
    else if (json_array_size(mail) > 0)
        THEN("mail.ack", "{sI}", "through", oracle_read_mail(world, process, mail));
}

void client_hear(World *world, Process *process, json_t *reply) {
    if (!json_equal(value_get(reply, "id"), value_get(process->request, "id")))
        return;
    g_autoptr(json_t) request = g_steal_pointer(&process->request);
    if (value_get(reply, "error"))
        hear_refusal(process, value_text(request, "op"), value_get(reply, "error"));
    else
        hear_result(world, process, value_text(request, "op"), value_get(reply, "result"));
}
