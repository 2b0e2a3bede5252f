// agent/schema.h: the part of JSON Schema that tool rows use: type, properties, required, items
// and enum.
#pragma once

#include "base/value.h"

// Also tidies value: it drops nulls, and makes 30.0 the integer 30. An unknown property is an
// error, since dropping a misspelt one would change what the call means.
bool schema_check(const json_t *schema, json_t *value, GError **error);
