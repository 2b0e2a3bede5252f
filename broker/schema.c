#include "broker/schema.h"

#include "wire/limits.h"

#include <glib/gstdio.h>

enum {
    APPLICATION_ID = 0x4d757374, // "Must"
    CHECKED_SIZE = 16 * MIB,     // reading all of a larger file would hold up every start
};

// The first value that sql gives, or NULL if it fails.
static char *ask(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    bool found = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK &&
                 sqlite3_step(statement) == SQLITE_ROW;
    char *answer = found ? g_strdup((const char *)sqlite3_column_text(statement, 0)) : NULL;
    sqlite3_finalize(statement);
    return answer;
}

static int64_t ask_number(sqlite3 *db, const char *sql) {
    g_autofree char *answer = ask(db, sql);
    return answer ? g_ascii_strtoll(answer, NULL, 10) : -1;
}

static bool damaged(const char *path, const char *how, GError **error) {
    return error_set(error, ERR_STORAGE,
                     "%s is damaged (%s), and was left as it is. Put back a backup with muster "
                     "restore, or move the file away to start an empty board.",
                     path, how);
}

static bool unusable(sqlite3 *db, const char *path, GError **error) {
    int code = sqlite3_errcode(db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return damaged(path, sqlite3_errmsg(db), error);
    return error_set(error, ERR_STORAGE, "Cannot use %s: %s.", path, sqlite3_errmsg(db));
}

// Only reads.
static bool inspect(sqlite3 *db, const char *path, int latest, int64_t *format, GError **error) {
    int64_t tables = ask_number(db, "SELECT count(*) FROM sqlite_schema");
    if (tables < 0)
        return unusable(db, path, error);
    *format = ask_number(db, "PRAGMA user_version");
    if (tables == 0 && *format == 0)
        return true;
    if (ask_number(db, "PRAGMA application_id") != APPLICATION_ID || *format < 1)
        return damaged(path, "it is not a Muster database", error);
    if (*format > latest)
        return error_set(error, ERR_VERSION,
                         "%s has format %" G_GINT64_FORMAT ", and this Muster reads up to %d. It "
                         "was left as it is. Install the newer Muster that wrote it.",
                         path, *format, latest);
    if (ask_number(db, "PRAGMA page_count") * ask_number(db, "PRAGMA page_size") > CHECKED_SIZE)
        return true;
    g_autofree char *verdict = ask(db, "PRAGMA quick_check(1)");
    return g_strcmp0(verdict, "ok") == 0 || damaged(path, "its pages do not add up", error);
}

static bool back_up(sqlite3 *db, const char *path, int64_t format, GError **error) {
    g_autofree char *copy = g_strdup_printf("%s.format-%d", path, (int)format);
    g_unlink(copy);
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", copy);
    int outcome = sqlite3_exec(db, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
    return outcome == SQLITE_OK ||
           error_set(error, ERR_STORAGE, "Cannot copy the database to %s before its upgrade: %s.",
                     copy, sqlite3_errmsg(db));
}

// All of the steps, or none.
static bool upgrade(sqlite3 *db, const char *path, const char *const *steps, int latest,
                    GError **error) {
    g_autofree char *body = g_strjoinv(";", (char **)steps);
    g_autofree char *sql =
        g_strdup_printf("BEGIN; %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                        body, APPLICATION_ID, latest);
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK)
        return true;
    error_set(error, ERR_STORAGE, "Cannot set up %s: %s.", path, sqlite3_errmsg(db));
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool schema_migrate(sqlite3 *db, const char *path, const char *const *steps, GError **error) {
    int latest = (int)g_strv_length((char **)steps);
    int64_t format = 0;
    // Closing would otherwise move the write-ahead log into a file that we have refused.
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!inspect(db, path, latest, &format, error))
        return false;
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);

    if (sqlite3_exec(db,
                     "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                     "PRAGMA journal_size_limit = 16777216",
                     NULL, NULL, NULL) != SQLITE_OK)
        return unusable(db, path, error);
    if (format == latest)
        return true;
    return (format == 0 || back_up(db, path, format, error)) &&
           upgrade(db, path, steps + format, latest, error);
}

bool schema_prepare(sqlite3 *db, const char *path, GError **error) {
    return schema_migrate(db, path, schema_steps, error);
}
