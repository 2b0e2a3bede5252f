// broker/reply.h: the frame that answers a request.
#pragma once

#include "base/value.h"

// Holds error, or result if error is NULL. request is NULL if its frame could not be read.
GString *reply_pack(const json_t *request, json_t *result, const GError *error);
