#include "broker/logs.h"

#include "base/text.h"
#include "broker/roster.h"
#include "broker/waiters.h"

enum { PRUNED_AT_ONCE = 1000 };

#define ENTRIES " FROM logs WHERE name = ?1 AND (?2 IS NULL OR task = ?2)"

json_t *on_log_append(Broker *broker, Call *call, GError **error) {
    g_autofree char *text = text_clip(arg_text(call, "text"), LIMIT_LOG_ENTRY);
    int64_t task = arg(call, "task_id") ? arg_int(call, "task_id") : call->member->task;
    store_run(broker->store,
              "INSERT INTO logs (name, time, kind, task, text) VALUES (?, ?, ?, ?, ?)",
              call->member->name, broker->now, arg(call, "kind"), param_id(task), text);
    waiters_wake(broker, TOPIC_LOGS);
    return json_object();
}

json_t *on_log_read(Broker *broker, Call *call, GError **error) {
    const char *name = arg_text(call, "name");
    if (!store_int(broker->store,
                   "SELECT EXISTS (SELECT 1 FROM logs WHERE name = ?1) OR"
                   " EXISTS (SELECT 1 FROM members WHERE name = ?1)",
                   name))
        return roster_refuse_name(broker, name, error);

    int64_t after = arg_int(call, "after");
    if (arg(call, "last")) {
        int64_t before_last =
            store_int(broker->store, "SELECT id" ENTRIES " ORDER BY id DESC LIMIT 1 OFFSET ?3",
                      name, arg(call, "task_id"), arg_int(call, "last"));
        after = MAX(after, before_last);
    }
    bool more;
    g_autoptr(json_t) entries =
        store_page(broker->store, PAGE_BYTES, &more,
                   "SELECT id, time, kind, text, task" ENTRIES " AND id > ?3 ORDER BY id", name,
                   arg(call, "task_id"), after);
    if (json_array_size(entries) == 0 && arg_bool(call, "wait"))
        return call_wait_for(call, TOPIC_LOGS);
    return json_pack("{sO sb}", "entries", entries, "more", more);
}

bool logs_prune(Broker *broker) {
    return store_run(broker->store,
                     "DELETE FROM logs WHERE id <="
                     " min((SELECT max(id) FROM logs) - ?, (SELECT min(id) FROM logs) + ?)",
                     LIMIT_LOG_ENTRIES, PRUNED_AT_ONCE) > PRUNED_AT_ONCE;
}
