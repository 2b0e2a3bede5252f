#include "broker/keys.h"

#include "broker/events.h"
#include "broker/roster.h"
#include "broker/waiters.h"

#include <zmq.h>

enum { KEY_BYTES = 32, KEY_DIGITS = 40 };

bool keys_find(Broker *broker, const char *public_key, int64_t *number, Role *role) {
    g_autoptr(Cursor) row = store_cursor(
        broker->store, "SELECT number, role FROM keys WHERE public_key = ?", public_key);
    if (!store_next(broker->store, row))
        return false;
    *number = cursor_int(row, 0);
    *role = role_named(cursor_text(row, 1));
    return true;
}

bool keys_admit(Broker *broker, const char *public_key) {
    int64_t number;
    Role role;
    store_begin(broker->store);
    bool known = keys_find(broker, public_key, &number, &role);
    return store_commit(broker->store, NULL) && known;
}

bool keys_load_secret(Broker *broker, char secret[KEY_TEXT_SIZE], GError **error) {
    store_begin(broker->store);
    g_autofree char *stored = store_text(broker->store, "SELECT secret_key FROM team");
    char public_key[KEY_TEXT_SIZE];
    if (stored)
        g_strlcpy(secret, stored, KEY_TEXT_SIZE);
    else if (zmq_curve_keypair(public_key, secret) == 0)
        store_run(broker->store, "UPDATE team SET secret_key = ?", secret);
    return store_commit(broker->store, error);
}

int keys_tunnel_port(Broker *broker) {
    return (int)store_int(broker->store, "SELECT tunnel_port FROM team");
}

static bool check_reachable(const Network *network, GError **error) {
    if (!network->listening)
        return error_set(error, ERR_INVALID,
                         "The broker has no TCP port, so an invite would lead nowhere. Start it "
                         "with --listen tcp://ADDR:PORT.");
    return network->endpoint ||
           error_set(error, ERR_INVALID,
                     "The broker listens on a wildcard address, which an invite cannot name. Start "
                     "it with --advertise HOST.");
}

json_t *on_key_create(Broker *broker, Call *call, GError **error) {
    const char *role = arg_text(call, "role"), *public_key = arg_text(call, "public_key");
    uint8_t decoded[KEY_BYTES];
    if (!role_named(role))
        return refuse(error, ERR_INVALID, "'%s' is no role. Use lead, teammate or observer.", role);
    if (strlen(public_key) != KEY_DIGITS || !g_str_is_ascii(public_key) ||
        !zmq_z85_decode(decoded, public_key))
        return refuse(error, ERR_INVALID, "public_key must be 40 characters of Z85.");
    if (!check_reachable(&broker->network, error))
        return NULL;
    if (!store_run(broker->store,
                   "INSERT OR IGNORE INTO keys (public_key, role, note, created_at)"
                   " VALUES (?, ?, ?, ?)",
                   public_key, role, arg(call, "note"), broker->now))
        return refuse(error, ERR_TAKEN, "That key is already admitted. Make a new one.");

    g_autofree char *id =
        store_text(broker->store, "SELECT id FROM keys WHERE public_key = ?", public_key);
    events_emit(broker, "key.created", "key_id", id, "role", role);
    return json_pack("{ss ss ss ss}", "id", id, "role", role, "broker_key",
                     broker->network.public_key, "endpoint", broker->network.endpoint);
}

json_t *on_key_list(Broker *broker, Call *call, GError **error) {
    return json_pack(
        "{so}", "keys",
        store_rows(broker->store, "SELECT id, role, note, created_at FROM keys ORDER BY number"));
}

json_t *on_key_revoke(Broker *broker, Call *call, GError **error) {
    const char *id = arg_text(call, "key_id");
    int64_t number = store_int(broker->store, "SELECT number FROM keys WHERE id = ?", id);
    if (!number)
        return refuse(error, ERR_NOT_FOUND, "There is no key '%.64s'. muster keys lists them.", id);

    store_run(broker->store, "DELETE FROM keys WHERE number = ?", number);
    events_emit(broker, "key.revoked", "key_id", id);
    for (GList *place = waiters_queue(broker); place; place = place->next)
        if (((Call *)place->data)->key == number)
            waiters_dismiss(broker, place->data, ERR_DENIED, KEY_REVOKED);
    g_autoptr(json_t) members = store_column(
        broker->store, "SELECT id FROM members WHERE key = ? AND status <> 'shutdown'", number);
    VALUE_EACH (member_id, members) {
        g_autoptr(Member) member = member_by_id(broker, json_integer_value(member_id));
        if (member)
            roster_dismiss(broker, member, "Its key was revoked.", false);
    }
    broker->key_revoked = true;
    return json_object();
}

json_t *on_broker_listen(Broker *broker, Call *call, GError **error) {
    Network *network = &broker->network;
    if (!network->listening && !network->open_tunnel(network->data, error))
        return NULL;
    if (!check_reachable(network, error))
        return NULL;
    if (network->tunnel_port)
        store_run(broker->store, "UPDATE team SET tunnel_port = ?1 WHERE tunnel_port IS NOT ?1",
                  network->tunnel_port);
    return json_pack("{ss sb}", "endpoint", network->endpoint, "tunnel", network->tunnel_port != 0);
}
