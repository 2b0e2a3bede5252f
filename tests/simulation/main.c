// simulate STEPS SEED: runs episodes, from that seed upwards, until so many steps have been taken.
#include "tests/simulation/world.h"

#include <inttypes.h>

enum { FAULTY_STEPS = 8000 }; // in an episode

int main(int argc, char **argv) {
    gint64 steps;
    guint64 first;
    if (argc != 3 || !g_ascii_string_to_signed(argv[1], 10, 1, G_MAXINT64, &steps, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, G_MAXINT32, &first, NULL)) {
        g_printerr("Usage: simulate STEPS SEED\n");
        return 2;
    }
    g_autoptr(json_t) events = json_object();
    Tally tally = {.events = events}, again = {0};
    guint32 seed = first;
    while (tally.steps < steps)
        world_run(seed++, FAULTY_STEPS, &tally);
    world_run(seed - 1, FAULTY_STEPS, &again);
    if (again.digest != tally.digest) {
        g_printerr("BROKEN: seed %u has taken two different courses.\n", seed - 1);
        return 1;
    }

    const int64_t *faults = tally.faults;
    g_autofree char *seen = json_dumps(events, JSON_SORT_KEYS);
    printf("Seeds %u to %u kept every promise for %" PRId64 " steps.\nEvents: %s\n", (guint)first,
           seed - 1, tally.steps, seen);
    static const char *const names[N_FAULTS] = {
        "messages lost",   "repeated",      "processes killed", "frozen",
        "broker restarts", "disk failures", "clock jumps"};
    for (Fault fault = 0; fault < N_FAULTS; fault++)
        printf("%s%" PRId64 " %s", fault ? ", " : "Faults: ", faults[fault], names[fault]);
    printf(".\n");
    return 0;
}
