// Stands in for libFuzzer, so that a fuzz target is also an ordinary test: it runs each of the
// target's seeds, and a few mutations of each that are the same every time.
#include "fuzz.h"

enum { MUTATIONS = 30, ROOM = 256 };

#pragma weak LLVMFuzzerInitialize
#pragma weak LLVMFuzzerCustomMutator

static GRand *dice;

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size) {
    if (size == 0)
        return 0;
    size_t at = g_rand_int(dice) % size;
    bytes[at] = g_rand_boolean(dice) ? bytes[g_rand_int(dice) % size] : (uint8_t)g_rand_int(dice);
    return g_rand_int(dice) % 8 ? size : at;
}

// From a copy of the exact size, so that ASan sees a read past its end.
static void run(const uint8_t *bytes, size_t size) {
    g_autofree uint8_t *exact = memcpy(g_malloc(MAX(size, 1)), bytes, size);
    LLVMFuzzerTestOneInput(exact, size);
}

static void replay(const void *path) {
    g_autofree char *seed = NULL;
    size_t seed_size = 0;
    g_assert_true(g_file_get_contents(path, &seed, &seed_size, NULL));
    run((uint8_t *)seed, seed_size);

    g_rand_set_seed(dice, 1);
    size_t room = seed_size + ROOM;
    g_autofree uint8_t *bytes = g_malloc(room);
    for (unsigned i = 0; i < MUTATIONS; i++) {
        memcpy(bytes, seed, seed_size);
        run(bytes, LLVMFuzzerCustomMutator ? LLVMFuzzerCustomMutator(bytes, seed_size, room, i)
                                           : LLVMFuzzerMutate(bytes, seed_size, room));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    dice = g_rand_new();
    g_autofree char *target = g_path_get_basename(argv[0]);
    g_autofree char *folder = g_canonicalize_filename("tests/fuzz/seeds", NULL);
    g_autofree char *seeds = g_build_filename(folder, target, NULL);
    g_autoptr(GDir) listing = g_dir_open(seeds, 0, NULL);
    if (!listing)
        g_error("There is no folder %s. Run this from the top of the project.", seeds);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *test = g_build_filename("/", target, name, NULL);
        g_test_add_data_func_full(test, g_build_filename(seeds, name, NULL), replay, g_free);
    }
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    return g_test_run();
}
