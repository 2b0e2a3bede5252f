#include "lead/show/show.h"

#include "agent/briefing.h"
#include "base/text.h"
#include "lead/show/figures.h"

enum { REQUEST_COLUMNS = 200 };

char *show_board(const json_t *tasks) { return briefing_board(tasks); }

char *show_members(const json_t *members) { return briefing_members(members); }

// A labelled line, if there is text. Its later lines are indented to match.
static void append_field(GString *out, const char *label, const char *text) {
    if (text_is_blank(text))
        return;
    g_autoptr(GString) body = g_string_new(text);
    g_string_truncate(body, strlen(g_strchomp(body->str)));
    g_string_replace(body, "\n", "\n              ", 0);
    g_string_append_printf(out, "  %-11s %s\n", label, body->str);
}

static void append_list(GString *out, const char *label, const json_t *items) {
    g_autoptr(GString) text = g_string_new(NULL);
    VALUE_EACH (item, items) {
        g_string_append(text, item_index ? ", " : "");
        if (json_is_string(item))
            g_string_append(text, json_string_value(item));
        else
            g_string_append_printf(text, "#%lld", json_integer_value(item));
    }
    append_field(out, label, text->str);
}

static void append_attempt(GString *out, const json_t *note) {
    g_autofree char *label = g_strdup_printf("Attempt %lld", value_int(note, "attempt"));
    Millis ended = value_int(note, "ended_at");
    g_autofree char *took =
        text_duration((ended ? ended : loop_wall_time()) - value_int(note, "started_at"));
    g_autofree char *text = g_strdup_printf("%s, %s, %s\n%s", value_text_or(note, "owner", "?"),
                                            value_text_or(note, "outcome", "under way"), took,
                                            value_text_or(note, "note", ""));
    append_field(out, label, text);
}

char *show_task(const json_t *detail) {
    GString *out = g_string_new(NULL);
    g_autofree char *subject = text_line(value_text(detail, "subject"), 0);
    g_autofree char *priority = g_strdup_printf("%lld", value_int(detail, "priority"));
    g_string_printf(out, "Task #%lld: %s\n", value_int(detail, "id"), subject);
    append_field(out, "Status", value_text(detail, "status"));
    append_field(out, "Owner", value_text(detail, "owner"));
    append_field(out, "Priority", value_int(detail, "priority") ? priority : NULL);
    append_field(out, "For role", value_text(detail, "role"));
    append_field(out, "Assignee", value_text(detail, "assignee"));
    append_list(out, "Blocked by", value_get(detail, "blocked_by"));
    append_list(out, "Waiting on", value_get(detail, "waiting_on"));
    append_list(out, "Blocks", value_get(detail, "dependants"));
    append_field(out, "Check", value_text(detail, "check"));
    append_field(out, "Description", value_text(detail, "description"));
    VALUE_EACH (note, value_get(detail, "notes"))
        append_attempt(out, note);
    append_field(out, "Result", value_text(detail, "result"));
    append_field(out, "Commit", value_text(detail, "commit"));
    append_list(out, "Files", value_get(detail, "files"));
    return g_string_free(out, FALSE);
}

// What still needs an answer is shown whole.
static void append_request(GString *out, const json_t *request) {
    g_string_append_printf(out, "  %s: %s from %s to %s", value_text(request, "id"),
                           value_text(request, "kind"), value_text(request, "from"),
                           value_text(request, "to"));
    if (value_get(request, "task"))
        g_string_append_printf(out, ", for task #%lld", value_int(request, "task"));
    if (value_text(request, "previous"))
        g_string_append_printf(out, ", revising %s", value_text(request, "previous"));
    g_string_append_printf(out, ": %s\n", value_text(request, "status"));

    bool is_plan = value_is(request, "kind", "plan");
    g_autofree char *excerpt = text_line(value_text_or(request, "text", ""), REQUEST_COLUMNS);
    if (is_plan)
        append_field(out, "  Plan",
                     value_is(request, "status", "pending") ? value_text(request, "text")
                                                            : excerpt);
    append_field(out, "  Answer", value_text(request, "note"));
}

char *show_requests(const json_t *requests) {
    GString *out = g_string_new(json_array_size(requests) ? "Requests:\n" : "No requests.\n");
    VALUE_EACH (request, requests)
        append_request(out, request);
    return g_string_free(out, FALSE);
}

static void append_usage_row(GString *out, const char *label, const json_t *usage) {
    json_int_t cached = value_int(usage, "cache_read");
    json_int_t input = value_int(usage, "input") + value_int(usage, "cache_write") + cached;
    g_autofree char *in = figure_count(input);
    g_autofree char *written = figure_count(value_int(usage, "output"));
    g_autofree char *cost = figure_cost(usage);
    g_string_append_printf(out, "  %-18s %6lld %8s %5lld%% %8s %9s\n", label,
                           value_int(usage, "calls"), in, input ? cached * 100 / input : 0, written,
                           cost);
}

char *show_usage(const json_t *usage, const json_t *members) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%-20s %6s %8s %6s %8s %9s\n", "Usage:", "calls", "input", "cached",
                    "output", "cost");
    VALUE_EACH (agent, value_get(usage, "agents"))
        append_usage_row(out, value_text_or(agent, "name", "?"), agent);
    VALUE_EACH (member, members)
        if (member_is_unmetered(member))
            g_string_append_printf(out, "  %-18s %41s\n", value_text(member, "name"), "unmetered");
    append_usage_row(out, "total", value_get(usage, "total"));
    VALUE_EACH (task, value_get(usage, "tasks")) {
        g_autofree char *label = g_strdup_printf("#%lld", value_int(task, "task"));
        g_string_append(out, task_index ? "" : "By task:\n");
        append_usage_row(out, label, task);
    }
    g_autofree char *budget = show_budget(value_get(usage, "budget"));
    return g_string_free(g_string_append(out, budget), FALSE);
}

char *show_budget(const json_t *budget) {
    GString *out = g_string_new(NULL);
    if (value_number(budget, "usd") > 0)
        g_string_append_printf(out, "Budget: $%.2f of $%.2f spent.\n",
                               value_number(budget, "spent_usd"), value_number(budget, "usd"));
    if (value_int(budget, "tokens") > 0)
        g_string_append_printf(out, "Budget: %lld of %lld tokens used.\n",
                               value_int(budget, "spent_tokens"), value_int(budget, "tokens"));
    return g_string_free(g_string_append(out, out->len ? "" : "No budget is set.\n"), FALSE);
}
