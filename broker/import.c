#include "broker/import.h"

#include "base/text.h"
#include "broker/board.h"
#include "broker/tasks.h"
#include "wire/graph.h"

// What a row may have beyond the arguments of task.add.
static const Op row_extras = {
    .name = "task.import",
    .args = {{"status?", ARG_NAME}, {"owner?", ARG_LINE}, {"result?", ARG_TEXT}},
};

static size_t position_of(const json_t *blocker) { return (size_t)json_number_value(blocker); }

static bool check_row(const json_t *row, size_t count, GError **error) {
    if (!op_check_args(&wire_ops[OP_TASK_ADD], row, error) ||
        !op_check_args(&row_extras, row, error) || !board_check_fields(row, error))
        return false;
    if (!tasks_is_status(value_text_or(row, "status", "pending")))
        return error_set(error, ERR_INVALID, "'%s' is no status.", value_text(row, "status"));
    VALUE_EACH (blocker, value_get(row, "blocked_by")) {
        if (json_number_value(blocker) < 0 || json_number_value(blocker) >= (double)count)
            return error_set(error, ERR_NOT_FOUND, "Its blocker %.0f is no position in the list.",
                             json_number_value(blocker));
    }
    return true;
}

static bool check_rows(const json_t *rows, GError **error) {
    VALUE_EACH (row, rows) {
        if (!check_row(row, json_array_size(rows), error)) {
            g_prefix_error(error, "Task %zu of the import: ", row_index + 1);
            return false;
        }
    }
    size_t culprit, blocker;
    return !graph_find_cycle(rows, &culprit, &blocker) ||
           error_set(error, ERR_INVALID, "Task %zu of the import: Its blockers form a cycle.",
                     culprit + 1);
}

// Appends text with one space between its words, and none around them.
static void append_words(GString *out, const char *text) {
    size_t start = out->len;
    bool gap = false;
    for (const char *at = text; at && *at; at = g_utf8_next_char(at)) {
        bool padding = text_is_padding(g_utf8_get_char(at));
        if (!padding && gap && out->len > start)
            g_string_append_c(out, ' ');
        if (!padding)
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
        gap = padding;
    }
}

// White space does not count, since a file's readers trim it and change its line ends.
static const char *identity(GString *buffer, const char *subject, const char *description) {
    append_words(g_string_truncate(buffer, 0), subject);
    g_string_append_c(buffer, '\xff'); // which is in no text
    append_words(buffer, description);
    return buffer->str;
}

// For each row, the id of the task that the board already has, or 0. Equal rows are matched with
// equal tasks in order.
static int64_t *match_board(Broker *broker, const json_t *rows) {
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GHashTable) unmatched =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    int64_t *ids = g_new0(int64_t, json_array_size(rows) + 1);
    VALUE_EACH (row, rows) {
        const char *key =
            identity(buffer, value_text(row, "subject"), value_text(row, "description"));
        if (!g_hash_table_contains(unmatched, key))
            g_hash_table_insert(unmatched, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(unmatched, key), &ids[row_index]);
    }

    g_autoptr(Cursor) task =
        store_cursor(broker->store, "SELECT id, subject, description FROM tasks ORDER BY id");
    while (store_next(broker->store, task)) {
        GQueue *queue = g_hash_table_lookup(
            unmatched, identity(buffer, cursor_text(task, 1), cursor_text(task, 2)));
        if (queue && queue->length > 0)
            *(int64_t *)g_queue_pop_head(queue) = cursor_int(task, 0);
    }
    return ids;
}

// Adds the rows whose ids are above known. Blockers come second, since they may point ahead.
static void add_rows(Broker *broker, const json_t *rows, const int64_t *ids, int64_t known) {
    VALUE_EACH (row, rows) {
        const char *status = value_text_or(row, "status", "pending");
        if (ids[row_index] > known)
            board_insert(broker, ids[row_index], row,
                         g_str_equal(status, "in_progress") ? "pending" : status);
    }
    VALUE_EACH (row, rows) {
        if (ids[row_index] <= known)
            continue;
        g_autoptr(json_t) blockers = json_array();
        VALUE_EACH (blocker, value_get(row, "blocked_by")) {
            json_array_append_new(blockers, json_integer(ids[position_of(blocker)]));
        }
        if (json_array_size(blockers) > 0)
            board_set_blockers(broker, ids[row_index], blockers);
        board_offer(broker, ids[row_index]);
    }
}

json_t *on_task_import(Broker *broker, Call *call, GError **error) {
    json_t *rows = arg(call, "tasks");
    if (!check_rows(rows, error))
        return NULL;

    g_autofree int64_t *ids = match_board(broker, rows);
    g_autoptr(json_t) result = json_pack("{s[] s[]}", "ids", "added");
    int64_t known = tasks_last_id(broker), last = known;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (ids[i] == 0) {
            ids[i] = ++last;
            json_array_append_new(value_get(result, "added"), json_integer(last));
        }
        json_array_append_new(value_get(result, "ids"), json_integer(ids[i]));
    }
    if (!board_has_room(last, error))
        return NULL;
    call->fleeting = arg_bool(call, "dry_run");
    if (!call->fleeting)
        add_rows(broker, rows, ids, known);
    return g_steal_pointer(&result);
}
