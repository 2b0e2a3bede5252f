#include "fuzz.h"

char *fuzz_text(const uint8_t *bytes, size_t size) {
    return g_string_free(g_string_new_len((const char *)bytes, (gssize)size), FALSE);
}

bool fuzz_succeeded(const void *result, const GError *error) {
    g_assert_true((result == NULL) != (error == NULL));
    g_assert_true(result || *error->message);
    return result != NULL;
}

static const char ODD_VALUES[] =
    "[null, true, false, 0, 1, 2, 3, -1, 1.5, 1e300, 2147483648, 9223372036854775807,"
    " -9223372036854775808, \"\", \" \", \"\\u0000\", \"a\\u0000b\", \"\\u001b[2J\", \"{\", "
    "\"%s%n\","
    " \"../x\", \"'; --\", \"\U0001F600\", [], [null], [1, 1], [\"\"], [[]], [{}], {}, {\"\": {}}]";

static GRand *dice;

static guint pick(size_t count) { return g_rand_int_range(dice, 0, (int)count); }

// Where a value sits: under a key of an object, or else at an index of an array.
typedef struct {
    json_t *parent;
    const char *key;
    size_t index;
    json_t *value;
} Place;

static void find_places(json_t *parent, GArray *places) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (parent, key, value) {
        g_array_append_vals(places, &(Place){parent, key, 0, value}, 1);
        find_places(value, places);
    }
    VALUE_EACH (item, parent) {
        g_array_append_vals(places, &(Place){parent, NULL, item_index, item}, 1);
        find_places(item, places);
    }
}

static Place any_place(json_t *root) {
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    find_places(root, places);
    return places->len ? g_array_index(places, Place, pick(places->len)) : (Place){};
}

// Takes value. NULL removes what is there.
static void put(Place place, json_t *value) {
    if (place.key && value)
        json_object_set_new(place.parent, place.key, value);
    else if (place.key)
        json_object_del(place.parent, place.key);
    else if (value)
        json_array_set_new(place.parent, place.index, value);
    else
        json_array_remove(place.parent, place.index);
}

static json_t *mutated_string(const json_t *string) {
    size_t size = json_string_length(string), room = 2 * size + 32;
    g_autofree char *text = g_malloc0(room);
    if (size > 0)
        memcpy(text, json_string_value(string), size);
    size = LLVMFuzzerMutate((uint8_t *)text, size, room);
    g_autofree char *valid = g_utf8_make_valid(text, size);
    return json_string(valid);
}

static void mutate_value(json_t *root, json_t *donor) {
    Place place = any_place(root), gift = any_place(donor);
    g_autoptr(json_t) odd = json_loads(ODD_VALUES, JSON_ALLOW_NUL, NULL);
    switch (pick(6)) {
    case 0:
        return put(place, NULL);
    case 1:
        return put(place, json_deep_copy(json_array_get(odd, pick(json_array_size(odd)))));
    case 2:
        return put(place, json_deep_copy(gift.value));
    case 3:
        place.key = gift.key; // beside what is there
        return put(place, json_deep_copy(gift.value));
    default:
        return put(place, json_is_number(place.value) ? json_integer(pick(8))
                                                      : mutated_string(place.value));
    }
}

static json_t *object_on(const char *line) {
    const char *start = strchr(line, '{');
    return start ? json_loads(start, JSON_ALLOW_NUL, NULL) : NULL;
}

static void mutate_line(char **line, const char *other) {
    g_autoptr(json_t) root = object_on(*line), donor = object_on(other);
    if (!root)
        return;
    mutate_value(root, donor);
    g_autofree char *json = value_dump(root), *old = *line;
    *line = g_strdup_printf("%.*s%s", (int)strcspn(old, "{"), old, json);
}

// One that holds an object, if a few tries find one.
static char **any_line(char **lines) {
    char **line = lines;
    for (int tries = 0; tries == 0 || (tries < 8 && !strchr(*line, '{')); tries++)
        line = lines + pick(g_strv_length(lines));
    return line;
}

size_t fuzz_mutate_json_lines(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    if (!dice)
        dice = g_rand_new();
    g_rand_set_seed(dice, seed);
    if (size == 0 || memchr(bytes, 0, size) || pick(8) == 0)
        return LLVMFuzzerMutate(bytes, size, max_size);

    g_autofree char *text = fuzz_text(bytes, size);
    const char *separator = strstr(text, "\n\n") ? "\n\n" : "\n"; // events, or plain lines
    g_auto(GStrv) lines = g_strsplit(text, separator, -1);
    char **line = any_line(lines), **other = any_line(lines);
    g_autofree char *old = g_strdup(*line);
    guint choice = pick(10);
    if (choice == 0) {
        **line = '\0';
    } else if (choice == 1) {
        char *both = g_strjoin(separator, *other, old, NULL);
        g_free(*line);
        *line = both;
    } else {
        mutate_line(line, *other);
    }
    g_autofree char *joined = g_strjoinv(separator, lines);
    size = MIN(strlen(joined), max_size);
    memcpy(bytes, joined, size);
    return size;
}
