// broker/schema.h: the tables, and the versions of their format.
#pragma once

#include "base/error.h"

#include <sqlite3.h>

// Checks the database at path, and brings it to this release's format.
bool schema_prepare(sqlite3 *db, const char *path, GError **error);

// As schema_prepare. Step n of the list, which ends in NULL, leads from format n to n + 1.
bool schema_migrate(sqlite3 *db, const char *path, const char *const *steps, GError **error);

// Reads all of a copy of the backup called name, and fails unless this release can use it.
bool schema_check_backup(const char *path, const char *name, GError **error);

void schema_touch(sqlite3 *db); // a write that changes nothing

extern const char *const schema_steps[];
