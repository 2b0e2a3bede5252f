#include "wire/codec.h"

#include "wire/limits.h"

#include <math.h>
#include <msgpack.h>

// msgpack-c calls this for every token, so the usual case is kept short.
int codec_append(void *string, const char *bytes, size_t size) {
    GString *out = string;
    if (out->len + size >= out->allocated_len) {
        g_string_append_len(out, bytes, (gssize)size);
    } else if (size > 0) {
        memcpy(out->str + out->len, bytes, size);
        out->str[out->len += size] = '\0';
    }
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text, size_t size) {
    if (g_utf8_validate_len(text, size, NULL)) {
        msgpack_pack_str_with_body(packer, text, size);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    msgpack_pack_str_with_body(packer, valid, strlen(valid));
}

static void pack(msgpack_packer *packer, const json_t *value);

static void pack_map(msgpack_packer *packer, const json_t *map) {
    msgpack_pack_map(packer, json_object_size(map));
    const char *key;
    json_t *item;
    json_object_foreach ((json_t *)map, key, item) {
        msgpack_pack_str_with_body(packer, key, strlen(key));
        if (json_is_string(item) && strcmp(key, "data") == 0)
            msgpack_pack_bin_with_body(packer, json_string_value(item), json_string_length(item));
        else
            pack(packer, item);
    }
}

static void pack(msgpack_packer *packer, const json_t *value) {
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        pack_map(packer, value);
        break;
    case JSON_ARRAY:
        msgpack_pack_array(packer, json_array_size(value));
        VALUE_EACH (item, value) {
            pack(packer, item);
        }
        break;
    case JSON_STRING:
        pack_text(packer, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        msgpack_pack_int64(packer, json_integer_value(value));
        break;
    case JSON_REAL:
        msgpack_pack_double(packer, json_real_value(value));
        break;
    case JSON_TRUE:
        msgpack_pack_true(packer);
        break;
    case JSON_FALSE:
        msgpack_pack_false(packer);
        break;
    case JSON_NULL:
        msgpack_pack_nil(packer);
        break;
    }
}

void codec_pack(const json_t *value, GString *out) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, codec_append);
    pack(&packer, value);
}

// What follows a type byte: a count of `width` bytes, `fixed` more bytes, and then for each unit
// of the count either `values` values or, if that is 0, one byte.
typedef struct {
    uint8_t width, fixed, values;
} Header;

static const Header headers[0x20] = {
    [0x04] = {1},       [0x05] = {2},       [0x06] = {4},                     // bin
    [0x07] = {1, 1},    [0x08] = {2, 1},    [0x09] = {4, 1},                  // ext
    [0x0a] = {0, 4},    [0x0b] = {0, 8},                                      // float
    [0x0c] = {0, 1},    [0x0d] = {0, 2},    [0x0e] = {0, 4}, [0x0f] = {0, 8}, // unsigned
    [0x10] = {0, 1},    [0x11] = {0, 2},    [0x12] = {0, 4}, [0x13] = {0, 8}, // signed
    [0x14] = {0, 2},    [0x15] = {0, 3},    [0x16] = {0, 5}, [0x17] = {0, 9}, // fixext
    [0x18] = {0, 17},                                                         // fixext 16
    [0x19] = {1},       [0x1a] = {2},       [0x1b] = {4},                     // str
    [0x1c] = {2, 0, 1}, [0x1d] = {4, 0, 1},                                   // array
    [0x1e] = {2, 0, 2}, [0x1f] = {4, 0, 2},                                   // map
};

// msgpack-c allocates for a count before it has seen the data, so the counts are checked first.
static bool check_counts(const uint8_t *frame, size_t size, GError **error) {
    uint64_t at = 0, announced = 1;
    for (uint64_t seen = 0; seen < announced; seen++) {
        if (at >= size)
            return error_set(error, ERR_INVALID, "The frame is cut off, or is not msgpack.");
        uint8_t type = frame[at++];
        if (type >= 0x80 && type < 0xa0) {
            announced += (type & 0x0fU) * (type < 0x90 ? 2 : 1);
        } else if (type >= 0xa0 && type < 0xc0) {
            at += type & 0x1fU;
        } else if (type >= 0xc0 && type < 0xe0) {
            Header header = headers[type - 0xc0];
            uint64_t count = 0;
            for (int i = 0; i < header.width; i++, at++)
                count = count << 8 | (at < size ? frame[at] : 0);
            announced += count * header.values;
            at += header.fixed + (header.values ? 0 : count);
        }
        if (announced > LIMIT_FRAME_VALUES)
            return error_set(error, ERR_INVALID, "The frame announces more than %d values.",
                             LIMIT_FRAME_VALUES);
    }
    return at == size || error_set(error, ERR_INVALID, "The frame is not one whole msgpack value.");
}

bool codec_check_size(const GString *frame, GError **error) {
    if (frame->len <= LIMIT_FRAME_VALUES || // a value takes a byte at least
        (frame->len <= LIMIT_FRAME && check_counts((const uint8_t *)frame->str, frame->len, NULL)))
        return true;
    return error_set(error, ERR_LIMIT, "One frame holds at most %d MiB and %d values.",
                     LIMIT_FRAME / MIB, LIMIT_FRAME_VALUES);
}

static json_t *refuse(GError **error, const char *what) {
    error_set(error, ERR_INVALID, "The frame holds %s.", what);
    return NULL;
}

static bool is_text(const msgpack_object *object) {
    return object->type == MSGPACK_OBJECT_STR &&
           g_utf8_validate_len(object->via.str.ptr, object->via.str.size, NULL);
}

// msgpack-c may leave an empty string's pointer NULL, which jansson takes for a failure.
static const char *start_of(const char *bytes) { return bytes ? bytes : ""; }

static json_t *convert(const msgpack_object *object, GError **error);

static json_t *convert_map(const msgpack_object_map *map, GError **error) {
    g_autoptr(json_t) result = json_object();
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object *value = &map->ptr[i].val;
        if (!is_text(&map->ptr[i].key))
            return refuse(error, "a map key that is not text");
        msgpack_object_str key = map->ptr[i].key.via.str;
        bool bytes =
            value->type == MSGPACK_OBJECT_BIN && key.size == 4 && memcmp(key.ptr, "data", 4) == 0;
        json_t *item = bytes
                           ? json_stringn_nocheck(start_of(value->via.bin.ptr), value->via.bin.size)
                           : convert(value, error);
        if (!item)
            return NULL;
        json_object_setn_new_nocheck(result, start_of(key.ptr), key.size, item);
    }
    return g_steal_pointer(&result);
}

static json_t *convert_array(const msgpack_object_array *array, GError **error) {
    g_autoptr(json_t) result = json_array();
    for (uint32_t i = 0; i < array->size; i++)
        if (json_array_append_new(result, convert(&array->ptr[i], error)) != 0)
            return NULL;
    return g_steal_pointer(&result);
}

static json_t *convert(const msgpack_object *object, GError **error) {
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        return json_null();
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(object->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return object->via.u64 <= INT64_MAX ? json_integer((json_int_t)object->via.u64)
                                            : refuse(error, "an integer past 63 bits");
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return json_integer(object->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return isfinite(object->via.f64) ? json_real(object->via.f64)
                                         : refuse(error, "a number that is not finite");
    case MSGPACK_OBJECT_STR:
        return is_text(object)
                   ? json_stringn_nocheck(start_of(object->via.str.ptr), object->via.str.size)
                   : refuse(error, "text that is not UTF-8, or has a NUL");
    case MSGPACK_OBJECT_ARRAY:
        return convert_array(&object->via.array, error);
    case MSGPACK_OBJECT_MAP:
        return convert_map(&object->via.map, error);
    default:
        return refuse(error, "an extension, or raw bytes under a key other than \"data\"");
    }
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(msgpack_zone, msgpack_zone_free)

json_t *codec_unpack(const void *frame, size_t size, GError **error) {
    if (!check_counts(frame, size, error))
        return NULL;
    g_autoptr(msgpack_zone) zone = msgpack_zone_new(960); // the default is slow to allocate
    msgpack_object top;
    if (msgpack_unpack(frame, size, NULL, zone, &top) != MSGPACK_UNPACK_SUCCESS)
        return refuse(error, "malformed msgpack, or nests more than 32 deep");
    if (top.type != MSGPACK_OBJECT_MAP)
        return refuse(error, "a value that is not a map");
    return convert(&top, error);
}
