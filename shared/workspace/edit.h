// workspace/edit.h: replacing a piece of a file's text, and no byte beside it.
#pragma once

#include "base/error.h"

// Replaces the one place in bytes, which hold no NUL, that reads as old_text, and returns its line
// number, or 0 on an error. LF matches CRLF, and U+FFFD a byte that is not UTF-8. New lines end
// as their neighbours do. If old_text itself holds a CR, line ends are taken literally.
size_t edit_replace(GString *bytes, const char *old_text, const char *new_text, GError **error);
