#include "broker/packs.h"

// Long enough for the slowest upload, and for the checks between it and its commit.
#define UNUSED_KEPT HOURS(6)

enum { PRUNED_AT_ONCE = 32 };

json_t *on_pack_put(Broker *broker, Call *call, GError **error) {
    int64_t index = arg_int(call, "index");
    if (index < 0 || index >= LIMIT_PACK_CHUNKS)
        return refuse(error, ERR_LIMIT,
                      "A pack has at most %d chunks, which is 4 GiB. Leave large files out of git.",
                      LIMIT_PACK_CHUNKS);
    json_t *pack = arg(call, "pack");
    Bytes data = {arg_text(call, "data"), json_string_length(arg(call, "data"))};
    if (store_int(broker->store, "SELECT sealed FROM packs WHERE name = ?", pack)) {
        if (store_int(broker->store, "SELECT data = ? FROM chunks WHERE pack = ? AND number = ?",
                      data, pack, index))
            return json_object();
        return refuse(error, ERR_TAKEN, "That pack is complete. Name a new one at random.");
    }
    store_run(broker->store, "REPLACE INTO packs VALUES (?, ?, 0)", pack, broker->now);
    store_run(broker->store, "REPLACE INTO chunks VALUES (?, ?, ?)", pack, index, data);
    return json_object();
}

json_t *on_pack_get(Broker *broker, Call *call, GError **error) {
    json_t *chunk =
        store_row(broker->store, "SELECT data FROM chunks WHERE pack = ? AND number = ?",
                  arg(call, "pack"), arg(call, "index"));
    if (!chunk)
        return refuse(error, ERR_NOT_FOUND,
                      "The broker does not have that part of the pack. It may belong to a history "
                      "that has been replaced.");
    bool more = store_int(broker->store, "SELECT 1 FROM chunks WHERE pack = ? AND number > ?",
                          arg(call, "pack"), arg(call, "index"));
    json_object_set_new(chunk, "more", json_boolean(more));
    return chunk;
}

bool packs_check_whole(Broker *broker, const Call *call, GError **error) {
    return store_int(broker->store,
                     "SELECT count(*) = ?1 AND max(number) = ?1 - 1 FROM chunks WHERE pack = ?2",
                     arg_int(call, "chunks"), arg(call, "pack")) ||
           error_set(error, ERR_INVALID,
                     "The broker does not have the %" G_GINT64_FORMAT " chunks of that pack, no "
                     "more and no fewer. Upload it again.",
                     arg_int(call, "chunks"));
}

void packs_seal(Broker *broker, const char *pack) {
    store_run(broker->store, "UPDATE packs SET sealed = 1 WHERE name = ?", pack);
}

void packs_abandon_history(Broker *broker) {
    store_run(broker->store, "UPDATE packs SET written_at = 0 WHERE sealed");
}

bool packs_prune(Broker *broker) {
    g_autoptr(json_t) unused = store_column(
        broker->store,
        "SELECT name FROM packs WHERE written_at < ? AND name NOT IN (SELECT pack FROM commits)"
        " AND name NOT IN (SELECT pack FROM saves CROSS JOIN unfinished ON id = task) LIMIT +?",
        broker->now - UNUSED_KEPT, PRUNED_AT_ONCE);
    int allowance = PRUNED_AT_ONCE;
    VALUE_EACH (pack, unused) {
        allowance -= store_run(broker->store,
                               "DELETE FROM chunks WHERE rowid IN"
                               " (SELECT rowid FROM chunks WHERE pack = ? LIMIT +?)",
                               pack, allowance);
        if (allowance == 0)
            break;
        store_run(broker->store, "DELETE FROM packs WHERE name = ?", pack);
    }
    return json_array_size(unused) > 0;
}
