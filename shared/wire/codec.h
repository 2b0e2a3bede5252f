// wire/codec.h: msgpack frames to values and back.
#pragma once

#include "base/value.h"

// Appends value to out. A string under the key "data" is written as bin.
void codec_pack(const json_t *value, GString *out);

// The writer for a msgpack_packer whose data is a GString.
int codec_append(void *string, const char *bytes, size_t size);

// Whether the other side would take a frame that codec_pack has made. Fails with ERR_LIMIT.
bool codec_check_size(const GString *frame, GError **error);

// The one map that the frame holds. Text is valid UTF-8 with no NUL; bin, which only the key
// "data" may hold, becomes a string of raw bytes. Fails with ERR_INVALID.
json_t *codec_unpack(const void *frame, size_t size, GError **error);
