#include "lead/import/blockers.h"

#include "base/text.h"
#include "lead/import/fields.h"
#include "wire/graph.h"

// Each maps a label to a task's position. A subject that several tasks share maps to null.
typedef struct {
    json_t *ids, *subjects;
} Labels;

static const char *place_of(const json_t *tasks, size_t position) {
    return value_text(json_array_get(tasks, position), "place");
}

static bool collect_labels(Labels *labels, const json_t *tasks, GError **error) {
    VALUE_EACH (task, tasks) {
        g_autofree char *subject = field_label(value_text(task, "subject"));
        if (json_object_get(labels->subjects, subject))
            json_object_set(labels->subjects, subject, json_null());
        else
            value_set_int(labels->subjects, subject, (json_int_t)task_index);

        const char *id = value_text(task, "id");
        g_autofree char *label = id ? field_label(id) : NULL;
        if (label && value_get(labels->ids, label))
            return error_set(
                error, ERR_INVALID, "%s: The id '%s' is also that of %s. Give each task its own.",
                value_text(task, "place"), id, place_of(tasks, value_int(labels->ids, label)));
        if (label)
            value_set_int(labels->ids, label, (json_int_t)task_index);
    }
    return true;
}

static json_t *look_up(const Labels *labels, const char *text) {
    g_autofree char *label = field_label(text);
    json_t *position = json_object_get(labels->ids, label);
    return position ? position : json_object_get(labels->subjects, label);
}

// Adds what text names to the set found: one task, or several with one of separators between them.
static bool find_blockers(const Labels *labels, const char *text, const char *const *separators,
                          json_t *found, GError **error) {
    if (text_is_blank(text))
        return true;
    json_t *position = look_up(labels, text);
    if (json_is_integer(position)) {
        g_autofree char *key = value_dump(position);
        return json_object_set(found, key, position) == 0;
    }
    if (!position && *separators) {
        g_auto(GStrv) parts = g_strsplit_set(text, *separators, -1);
        for (char **part = parts; *part; part++)
            if (!find_blockers(labels, g_strstrip(*part), separators + 1, found, error))
                return false;
        return true;
    }
    g_autofree char *shown = text_line(text, 60);
    if (position)
        return error_set(error, ERR_INVALID,
                         "Several tasks have the subject '%s'. Name the blocker by an id.", shown);
    return error_set(error, ERR_INVALID,
                     "No task here has the id '%s'. A blocker must be in the same import, named "
                     "by its id or its subject.",
                     shown);
}

static json_t *with_positions(const Labels *labels, json_t *task, GError **error) {
    static const char *const separators[] = {",;|[]", "'\"", " \t", NULL};
    g_autoptr(json_t) found = json_object();
    VALUE_EACH (text, value_get(task, "blocked_by")) {
        if (!find_blockers(labels, json_string_value(text), separators, found, error)) {
            g_prefix_error(error, "%s: ", value_text(task, "place"));
            return NULL;
        }
    }
    VALUE_EACH (part, value_get(task, "parts")) {
        g_autofree char *key = value_dump(part);
        json_object_set(found, key, part);
    }
    json_t *copy = json_copy(task), *positions = json_array(), *position = NULL;
    const char *key = NULL;
    json_object_foreach (found, key, position)
        json_array_append(positions, position);
    json_object_set_new(copy, "blocked_by", positions);
    return copy;
}

static bool check_for_cycles(const json_t *tasks, GError **error) {
    size_t task = 0, blocker = 0;
    return !graph_find_cycle(tasks, &task, &blocker) ||
           error_set(error, ERR_INVALID,
                     "%s: Waiting for %s makes a cycle, so this task could never start. Remove "
                     "one of the blockers.",
                     place_of(tasks, task), blocker == task ? "itself" : place_of(tasks, blocker));
}

json_t *blockers_resolve(const json_t *tasks, GError **error) {
    g_autoptr(json_t) ids = json_object();
    g_autoptr(json_t) subjects = json_object();
    g_autoptr(json_t) resolved = json_array();
    Labels labels = {ids, subjects};
    if (!collect_labels(&labels, tasks, error))
        return NULL;
    VALUE_EACH (task, tasks)
        if (json_array_append_new(resolved, with_positions(&labels, task, error)) != 0)
            return NULL;
    return check_for_cycles(resolved, error) ? g_steal_pointer(&resolved) : NULL;
}
