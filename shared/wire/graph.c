#include "wire/graph.h"

typedef struct {
    enum { UNSEEN, ON_PATH, CLEARED } mark;
    size_t next_blocker;
    size_t parent;
} Visit;

// Depth first, with the path in visits and not on the stack: a chain may be very long.
bool graph_find_cycle(const json_t *tasks, size_t *task, size_t *blocker) {
    g_autofree Visit *visits = g_new0(Visit, json_array_size(tasks));
    for (size_t root = 0; root < json_array_size(tasks); root++) {
        for (size_t at = root; visits[root].mark != CLEARED;) {
            json_t *blockers = value_get(json_array_get(tasks, at), "blocked_by");
            json_t *position = json_array_get(blockers, visits[at].next_blocker++);
            size_t next = (size_t)json_number_value(position);
            visits[at].mark = position ? ON_PATH : CLEARED;
            if (!position) {
                at = visits[at].parent;
            } else if (visits[next].mark == ON_PATH) {
                *task = at;
                *blocker = next;
                return true;
            } else if (visits[next].mark == UNSEEN) {
                visits[next].parent = at;
                at = next;
            }
        }
    }
    return false;
}
