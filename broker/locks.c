#include "broker/locks.h"

#include "base/text.h"
#include "broker/events.h"
#include "broker/mail.h"

// Paths begin and end with "/", so one covers another if it is a prefix of it.
#define COVERS(outer, inner) "substr(" inner ", 1, length(" outer ")) = " outer
#define OVERLAPS(a, b) "(" COVERS(a, b) " OR " COVERS(b, a) ")"

static char *path_of(const Call *call, GError **error) {
    const char *resource = arg_text(call, "resource");
    if (text_is_blank(resource))
        return refuse(error, ERR_INVALID, "Name the resource, such as a path.");
    g_autofree char *path = g_canonicalize_filename(resource + strspn(resource, "/"), "/");
    return g_strconcat(path, path[1] ? "/" : "", NULL);
}

static char *rival_of(Broker *broker, const char *name, const char *path) {
    return store_text(
        broker->store,
        "SELECT member FROM locks WHERE held AND member <> ?1 AND " OVERLAPS("path", "?2"), name,
        path);
}

static void drop(Broker *broker, const char *name, const char *path) {
    store_run(broker->store, "DELETE FROM locks WHERE member = ? AND path = ?", name, path);
}

// Frees a lock, and tells everyone for whom nothing else stands in the way.
static void release(Broker *broker, const char *name, const json_t *lock) {
    drop(broker, name, value_text(lock, "path"));
    events_emit(broker, "lock.released", "member", name, "resource", value_get(lock, "resource"));
    g_autoptr(json_t) wishes =
        store_rows(broker->store, "SELECT * FROM locks WHERE NOT held AND " OVERLAPS("path", "?1"),
                   value_get(lock, "path"));
    VALUE_EACH (wish, wishes) {
        const char *member = value_text(wish, "member"), *path = value_text(wish, "path");
        g_autofree char *rival = rival_of(broker, member, path);
        if (rival)
            continue;
        drop(broker, member, path);
        mail_notice(broker, member, "lock_released", NULL,
                    "%s is free now. Lock it again if you still need it.",
                    value_text(wish, "resource"));
    }
}

void locks_release_all(Broker *broker, const Member *member) {
    g_autoptr(json_t) locks = store_rows(
        broker->store, "SELECT path, resource, held FROM locks WHERE member = ?", member->name);
    VALUE_EACH (lock, locks) {
        if (value_bool(lock, "held"))
            release(broker, member->name, lock);
        else
            drop(broker, member->name, value_text(lock, "path"));
    }
}

bool locks_any_held(Broker *broker, const Member *member) {
    return store_int(broker->store, "SELECT 1 FROM locks WHERE member = ? AND held", member->name);
}

bool locks_is_waiting(Broker *broker, const Member *member) {
    return store_int(broker->store, "SELECT 1 FROM locks WHERE member = ? AND NOT held",
                     member->name);
}

void locks_stop_waiting(Broker *broker, const Member *member) {
    store_run(broker->store, "DELETE FROM locks WHERE member = ? AND NOT held", member->name);
}

json_t *on_lock_acquire(Broker *broker, Call *call, GError **error) {
    const char *name = call->member->name;
    g_autofree char *path = path_of(call, error);
    if (!path)
        return NULL;
    if (store_int(broker->store, "SELECT count(*) FROM locks WHERE member = ? AND path <> ?", name,
                  path) >= LIMIT_LOCKS)
        return refuse(error, ERR_LIMIT,
                      "You have %d locks, which is the limit. Lock a folder, or release some.",
                      LIMIT_LOCKS);

    g_autofree char *rival = rival_of(broker, name, path);
    store_run(broker->store, "REPLACE INTO locks VALUES (?, ?, ?, ?)", name, path,
              arg(call, "resource"), !rival);
    events_emit(broker, rival ? "lock.wanted" : "lock.acquired", "member", name, "resource",
                arg(call, "resource"), "holder", rival);
    return json_pack("{sb ss}", "granted", !rival, "holder", rival ? rival : name);
}

json_t *on_lock_release(Broker *broker, Call *call, GError **error) {
    const char *name = call->member->name;
    g_autofree char *path = path_of(call, error);
    if (!path)
        return NULL;
    g_autoptr(json_t) lock =
        store_row(broker->store, "SELECT * FROM locks WHERE member = ? AND path = ?", name, path);
    if (!value_bool(lock, "held"))
        return refuse(error, ERR_NOT_FOUND, "You hold no lock on %s.", arg_text(call, "resource"));
    release(broker, name, lock);
    return json_object();
}

json_t *on_lock_check(Broker *broker, Call *call, GError **error) {
    g_autofree char *path = path_of(call, error);
    if (!path)
        return NULL;
    g_autofree char *holder =
        store_text(broker->store,
                   "SELECT member FROM locks WHERE held AND member <> ?1 AND " COVERS("path", "?2"),
                   call_sender(call), path);
    return json_pack("{ss?}", "holder", holder);
}
