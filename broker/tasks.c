#include "broker/tasks.h"

#include "broker/code.h"
#include "broker/team.h"

// What a <detail> holds is bounded, so that it always fits in a frame.
enum { SHOWN_ATTEMPTS = 100, SHOWN_DEPENDANTS = 10000, SHOWN_RESULTS = 512 * KIB };

#define BRIEF_COLUMNS                                                                              \
    "id, subject, status, owner, priority, attempts, role, assignee, [check], created_at,"         \
    " started_at, ended_at, [commit]"
#define TASK_COLUMNS BRIEF_COLUMNS ", description, result"
#define IN_PAGE                                                                                    \
    " FROM tasks NOT INDEXED WHERE id > ?1 AND (?2 IS NULL OR status = ?2 OR"                      \
    " (?2 = 'open' AND status IN ('pending', 'in_progress'))) ORDER BY id"

bool tasks_is_status(const char *word) {
    static const char *const statuses[] = {"pending", "in_progress", "completed",
                                           "failed",  "cancelled",   NULL};
    return g_strv_contains(statuses, word);
}

static void *no_such_task(int64_t id, GError **error) {
    return refuse(error, ERR_NOT_FOUND, "There is no task #%" G_GINT64_FORMAT " on the board.", id);
}

// Returns how many blockers the task has.
static size_t add_blocker_ids(Broker *broker, json_t *task) {
    json_t *all = json_array(), *open = json_array();
    g_autoptr(Cursor) row = store_cursor(broker->store,
                                         "SELECT blocker, status <> 'completed' FROM blockers"
                                         " JOIN tasks ON id = blocker WHERE task = ?",
                                         value_int(task, "id"));
    while (store_next(broker->store, row)) {
        json_array_append_new(all, json_integer(cursor_int(row, 0)));
        if (cursor_int(row, 1))
            json_array_append_new(open, json_integer(cursor_int(row, 0)));
    }
    json_object_set_new_nocheck(task, "blocked_by", all);
    json_object_set_new_nocheck(task, "waiting_on", open);
    return json_array_size(all);
}

json_t *tasks_read(Broker *broker, int64_t id, GError **error) {
    json_t *task = store_row(broker->store, "SELECT " TASK_COLUMNS " FROM tasks WHERE id = ?", id);
    if (!task)
        return no_such_task(id, error);
    add_blocker_ids(broker, task);
    return task;
}

static json_t *read_blockers(Broker *broker, int64_t id, size_t count) {
    if (count == 0)
        return json_array();
    return store_rows(broker->store,
                      "SELECT id, substr(subject, 1, 200) AS subject, status,"
                      " substr(result, 1, ?) AS result"
                      " FROM blockers JOIN tasks ON id = blocker WHERE task = ?",
                      SHOWN_RESULTS / count, id);
}

json_t *tasks_read_detail(Broker *broker, int64_t id, GError **error) {
    Store *store = broker->store;
    json_t *task = store_row(store, "SELECT " TASK_COLUMNS ", files FROM tasks WHERE id = ?", id);
    if (!task)
        return no_such_task(id, error);
    if (!value_get(task, "files"))
        json_object_set_new_nocheck(task, "files", json_array());
    json_object_set_new_nocheck(task, "blockers",
                                read_blockers(broker, id, add_blocker_ids(broker, task)));
    json_object_set_new_nocheck(task, "dependants",
                                store_column(store,
                                             "SELECT task FROM blockers WHERE blocker = ? LIMIT +?",
                                             id, SHOWN_DEPENDANTS));
    json_object_set_new_nocheck(
        task, "notes",
        store_rows(store,
                   "SELECT attempt, owner, outcome, note, started_at, ended_at FROM attempts"
                   " WHERE task = ? AND attempt > ?",
                   id, value_int(task, "attempts") - SHOWN_ATTEMPTS));
    json_t *saved =
        value_is(task, "status", "completed")
            ? NULL
            : store_row(store, "SELECT attempt, [commit], base, pack FROM saves WHERE task = ?",
                        id);
    json_object_set_new_nocheck(task, "saved", saved ? saved : json_null());
    return task;
}

json_t *tasks_read_claim(Broker *broker, const Member *owner) {
    json_t *claim = owner->task ? tasks_read_detail(broker, owner->task, NULL) : NULL;
    if (!claim)
        return json_null();
    g_autofree char *head = code_head(broker);
    value_set_int(claim, "attempt", owner->attempt);
    value_set_text(claim, "head", head);
    json_object_set_new_nocheck(claim, "settings", team_settings(broker));
    return claim;
}

char *tasks_status(Broker *broker, int64_t id, GError **error) {
    char *status = store_text(broker->store, "SELECT status FROM tasks WHERE id = ?", id);
    return status ? status : no_such_task(id, error);
}

int64_t tasks_last_id(Broker *broker) {
    return store_int(broker->store, "SELECT max(id) FROM tasks");
}

int64_t tasks_count(Broker *broker, const char *status) {
    return store_int(broker->store, "SELECT count(*) FROM unfinished WHERE status = +?", status);
}

json_t *tasks_tally(Broker *broker) {
    json_t *tally = json_object();
    int64_t completed = tasks_last_id(broker); // tasks are never deleted
    static const char *const unfinished[] = {"pending", "in_progress", "failed", "cancelled"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++) {
        int64_t count = tasks_count(broker, unfinished[i]);
        value_set_int(tally, unfinished[i], count);
        completed -= count;
    }
    value_set_int(tally, "completed", completed);
    value_set_int(tally, "ready", store_int(broker->store, "SELECT count(*) FROM ready"));
    return tally;
}

json_t *on_task_get(Broker *broker, Call *call, GError **error) {
    return tasks_read_detail(broker, arg_int(call, "task_id"), error);
}

json_t *on_task_list(Broker *broker, Call *call, GError **error) {
    const char *status = arg_text(call, "status");
    if (status && !tasks_is_status(status) && !g_str_equal(status, "open"))
        return refuse(error, ERR_INVALID,
                      "'%s' is no status. Use open, pending, in_progress, completed, failed or "
                      "cancelled.",
                      status);
    const char *query =
        arg_bool(call, "brief") ? "SELECT " BRIEF_COLUMNS IN_PAGE : "SELECT " TASK_COLUMNS IN_PAGE;
    bool more;
    g_autoptr(json_t) rows =
        store_page(broker->store, PAGE_BYTES, &more, query, arg_int(call, "after"), status);

    json_t *tasks = json_array();
    size_t blockers = 0;
    VALUE_EACH (task, rows) {
        if (blockers > 4 * LIMIT_BLOCKERS) {
            more = true;
            break;
        }
        blockers += add_blocker_ids(broker, task);
        json_array_append(tasks, task);
    }
    return json_pack("{so sb}", "tasks", tasks, "more", more);
}
