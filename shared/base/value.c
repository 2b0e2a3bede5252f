#include "base/value.h"

json_t *value_get(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const char *value_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

const char *value_text_or(const json_t *object, const char *key, const char *fallback) {
    const char *text = value_text(object, key);
    return text ? text : fallback;
}

json_int_t value_int(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    if (json_is_real(value))
        return (json_int_t)CLAMP(json_real_value(value), -9e18, 9e18);
    return json_integer_value(value);
}

double value_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

bool value_bool(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

bool value_is(const json_t *object, const char *key, const char *text) {
    return g_strcmp0(value_text(object, key), text) == 0;
}

json_t *value_from_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

void value_set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, value_from_text(text));
}

void value_set_int(json_t *object, const char *key, json_int_t number) {
    json_object_set_new(object, key, json_integer(number));
}

// Whether text starts with an escape from \uD800 to \uDFFF whose second digit is in digits.
static bool is_surrogate(const char *text, const char *digits) {
    return strnlen(text, 6) == 6 && text[0] == '\\' &&
           g_ascii_strncasecmp(text + 1, "ud", 2) == 0 && strchr(digits, text[3]);
}

static void replace_lone_surrogates(GString *json) {
    for (size_t i = 0; i < json->len; i++) {
        const char *at = json->str + i;
        if (is_surrogate(at, "89abAB") && is_surrogate(at + 6, "cdefCDEF"))
            i += 11;
        else if (is_surrogate(at, "89abcdefABCDEF"))
            g_string_overwrite(json, i++, "\\ufffd");
        else if (*at == '\\')
            i++;
    }
}

json_t *value_parse(const char *text, size_t size, GError **error) {
    g_autoptr(GString) json = g_string_new_len(text, (gssize)size);
    replace_lone_surrogates(json);
    json_error_t problem;
    json_t *value = json_loadb(json->str, json->len, JSON_ALLOW_NUL | JSON_DECODE_ANY, &problem);
    if (!value)
        error_set(error, ERR_INVALID, "Invalid JSON at line %d: %s.", problem.line, problem.text);
    return value;
}

char *value_dump(const json_t *value) {
    return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}
