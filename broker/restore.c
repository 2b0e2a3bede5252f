#include "broker/restore.h"

#include "base/log.h"
#include "base/settings.h"
#include "broker/folder.h"
#include "broker/roster.h"
#include "broker/schema.h"

#include <fcntl.h>
#include <unistd.h>

static bool copy_file(const char *from, const char *to, GError **error) {
    g_auto(Fd) source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_from_errno(error, "Cannot read %s", from);
    g_auto(Fd) copy = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (copy < 0)
        return error_from_errno(error, "Cannot write %s", to);
    char buffer[64 * KIB];
    for (ssize_t size; (size = read(source, buffer, sizeof buffer)) != 0;)
        if (size < 0 || !disk_write_all(copy, buffer, size))
            return error_from_errno(error, "Cannot copy %s to %s", from, to);
    return fsync(copy) == 0 || error_from_errno(error, "Cannot write %s", to);
}

// Whoever was on the team has lived on since the backup, so none of that may count. A reader
// skips mail ids that it has seen, so those go on from a number that was never reached.
static bool end_sessions(const char *database, GError **error) {
    g_autoptr(Broker) broker = broker_open(database, (Timeouts){0}, loop_wall_time(), error);
    if (!broker)
        return false;
    Store *store = broker->store;
    store_begin(store);
    store_run(store, "DELETE FROM sqlite_sequence WHERE name = 'mail'");
    store_run(store, "INSERT INTO sqlite_sequence VALUES ('mail', ?)", broker->now);
    store_run(store, "DELETE FROM answers");
    g_autoptr(json_t) ids =
        store_column(store, "SELECT id FROM members WHERE status <> 'shutdown'");
    VALUE_EACH (id, ids) {
        g_autoptr(Member) member = member_by_id(broker, json_integer_value(id));
        if (member)
            roster_dismiss(broker, member, "The board was restored from a backup.", false);
    }
    return store_commit(store, error) && store_checkpoint(store, error);
}

// Moves a database, with the write-ahead log that belongs to it. to is NULL to delete it.
static bool move_database(const char *from, const char *to, GError **error) {
    static const char *const endings[] = {"-wal", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *old = g_strconcat(from, endings[i], NULL);
        g_autofree char *new = to ? g_strconcat(to, endings[i], NULL) : NULL;
        if ((to ? rename(old, new) : unlink(old)) != 0 && errno != ENOENT)
            return error_from_errno(error, "Cannot move %s", old);
    }
    return true;
}

static bool set_aside(const char *database, GError **error) {
    g_autofree char *kept =
        g_strdup_printf("%s.replaced-%" G_GINT64_FORMAT, database, loop_wall_time());
    if (!move_database(database, kept, error))
        return false;
    if (g_file_test(kept, G_FILE_TEST_EXISTS))
        log_say("The database that was there is kept as %s.", kept);
    return true;
}

bool restore_run(const char *backup, GError **error) {
    g_auto(Folder) folder = FOLDER_INIT;
    if (!folder_take(&folder, error))
        return false;
    g_autofree char *draft = g_strconcat(folder.database, ".restoring", NULL);
    bool ready = move_database(draft, NULL, error) && copy_file(backup, draft, error) &&
                 schema_check_backup(draft, backup, error) && end_sessions(draft, error);
    if (!ready) {
        move_database(draft, NULL, NULL);
        return false;
    }
    return set_aside(folder.database, error) && move_database(draft, folder.database, error) &&
           (fsync(folder.fd) == 0 || error_from_errno(error, "Cannot sync %s", settings()->state));
}
