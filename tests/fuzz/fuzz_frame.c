// A frame from the wire. What is accepted must come back the same when it is packed again.
#include "fuzz.h"

#include "wire/codec.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) value = codec_unpack(bytes, size, &error);
    if (!fuzz_succeeded(value, error))
        return 0;
    g_autoptr(GString) frame = g_string_new(NULL);
    codec_pack(value, frame);
    g_autoptr(json_t) again = codec_unpack(frame->str, frame->len, NULL);
    g_assert_true(json_equal(value, again));
    return 0;
}
