#include "broker/backup.h"

#include "base/disk.h"
#include "broker/waiters.h"

#include <fcntl.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 1024 };

struct Backup {
    char *client;
    sqlite3 *db;
    sqlite3_backup *copying; // NULL once the copy is whole, or has failed
    Fd file;
    GError *error;
    bool over; // its client has had the last chunk, or the error
};

static void stop_copying(Backup *backup) {
    if (backup->copying)
        sqlite3_backup_finish(g_steal_pointer(&backup->copying));
    sqlite3_close(g_steal_pointer(&backup->db));
}

void backup_free(Backup *backup) {
    stop_copying(backup);
    disk_close(&backup->file);
    g_clear_error(&backup->error);
    g_free(backup->client);
    g_free(backup);
}

static void fail(Backup *backup, const char *cause) {
    error_set(&backup->error, ERR_STORAGE,
              "The broker cannot copy its database (%s). It needs room for the copy in its state "
              "folder.",
              cause);
}

// The file loses its name at once, so that no end of the broker can leave it behind.
static Backup *backup_start(Broker *broker, const Client *client) {
    sqlite3 *live = store_connection(broker->store);
    g_autofree char *path = g_strconcat(sqlite3_db_filename(live, "main"), ".copy", NULL);
    Backup *backup = g_new(Backup, 1);
    *backup = (Backup){.client = g_strdup(client->id),
                       .file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
    if (backup->file >= 0 && sqlite3_open(path, &backup->db) == SQLITE_OK &&
        sqlite3_exec(backup->db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL,
                     NULL) == SQLITE_OK)
        backup->copying = sqlite3_backup_init(backup->db, "main", live, "main");
    if (!backup->copying)
        fail(backup, backup->db ? sqlite3_errmsg(backup->db) : g_strerror(errno));
    unlink(path);
    return backup;
}

// SQLite carries the changes of later passes into the pages that it has already copied.
void backup_advance(Broker *broker) {
    Backup *backup = broker->backup;
    if (!backup || !backup->copying)
        return;
    broker_wake_at(broker, broker->now + 1);
    int outcome = sqlite3_backup_step(backup->copying, PAGES_AT_ONCE);
    if (outcome == SQLITE_OK)
        return;
    if (outcome != SQLITE_DONE)
        fail(backup, sqlite3_errstr(outcome));
    stop_copying(backup);
    waiters_wake(broker, TOPIC_BACKUP);
}

void backup_sweep(Broker *broker) {
    if (broker->backup &&
        waiters_is_silent(broker, waiters_client(broker, broker->backup->client))) {
        g_clear_pointer(&broker->backup, backup_free);
        waiters_wake(broker, TOPIC_BACKUP);
    }
}

static json_t *read_chunk(const Backup *backup, int64_t index, GError **error) {
    off_t size = lseek(backup->file, 0, SEEK_END);
    if (index < 0 || index > (size - 1) / LIMIT_CHUNK)
        return refuse(error, ERR_NOT_FOUND, "The backup has no such chunk.");
    off_t start = index * LIMIT_CHUNK, length = MIN(size - start, LIMIT_CHUNK);
    g_autofree char *data = g_malloc(length);
    if (pread(backup->file, data, length, start) != length)
        return refuse(error, ERR_STORAGE, "The broker cannot read the copy that it has made.");
    return json_pack("{so sb}", "data", json_stringn_nocheck(data, length), "more",
                     start + length < size);
}

json_t *on_broker_backup(Broker *broker, Call *call, GError **error) {
    int64_t index = arg_int(call, "index");
    bool vacant = !broker->backup || broker->backup->over;
    if (index == 0 && vacant && !waiters_is_silent(broker, call->client)) {
        g_clear_pointer(&broker->backup, backup_free);
        broker->backup = backup_start(broker, call->client);
    }
    Backup *backup = broker->backup;
    bool ours = backup && g_str_equal(backup->client, call->client->id);
    if (!ours && index != 0)
        return refuse(error, ERR_STALE, "The backup was interrupted. Start it again.");
    if (!ours || backup->copying)
        return call_wait_for(call, TOPIC_BACKUP);

    json_t *chunk = backup->error ? refuse(error, ERR_STORAGE, "%s", backup->error->message)
                                  : read_chunk(backup, index, error);
    backup->over = !value_bool(chunk, "more");
    if (backup->over)
        waiters_wake(broker, TOPIC_BACKUP);
    return chunk;
}
