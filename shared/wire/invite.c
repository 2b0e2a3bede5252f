// "muster1." and then, in base64url: the broker's public key, the client's secret key, the
// endpoint, and the start of the SHA-256 of all three.
#include "wire/invite.h"

#include <zmq.h>

#define PREFIX "muster1."

enum { KEY_SIZE = 32, KEYS_SIZE = 2 * KEY_SIZE, CHECKSUM_SIZE = 4, SHA256_SIZE = 32 };

Invite *invite_new(void) {
    Invite *invite = g_new0(Invite, 1);
    if (zmq_curve_keypair(invite->public_key, invite->secret_key) != 0)
        g_error("This libzmq was built without CURVE.");
    return invite;
}

void invite_free(Invite *invite) {
    g_free(invite->endpoint);
    explicit_bzero(invite, sizeof *invite);
    g_free(invite);
}

static void digest_of(const guint8 *bytes, size_t size, guint8 digest[SHA256_SIZE]) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize digest_size = SHA256_SIZE;
    g_checksum_update(checksum, bytes, (gssize)size);
    g_checksum_get_digest(checksum, digest, &digest_size);
}

char *invite_format(const Invite *invite) {
    g_autoptr(GByteArray) bytes = g_byte_array_set_size(g_byte_array_new(), KEYS_SIZE);
    zmq_z85_decode(bytes->data, invite->broker_key);
    zmq_z85_decode(bytes->data + KEY_SIZE, invite->secret_key);
    g_byte_array_append(bytes, (const guint8 *)invite->endpoint, strlen(invite->endpoint));
    guint8 digest[SHA256_SIZE];
    digest_of(bytes->data, bytes->len, digest);
    g_byte_array_append(bytes, digest, CHECKSUM_SIZE);

    g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
    text[strcspn(text, "=")] = '\0';
    return g_strconcat(PREFIX, g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'), NULL);
}

static bool check_prefix(const char *text, GError **error) {
    if (g_str_has_prefix(text, PREFIX))
        return true;
    if (g_regex_match_simple("^muster[0-9]+\\.", text, 0, 0))
        return error_set(error, ERR_VERSION,
                         "This invite is from a later Muster. Upgrade this host.");
    return error_set(error, ERR_INVALID,
                     "This is not an invite: one starts with '" PREFIX "'. Run 'muster invite' "
                     "where the broker is, and copy all that it prints.");
}

// Whether the last count bytes are the start of the checksum of the others.
static bool ends_in_checksum(const guint8 *bytes, size_t size, size_t count) {
    guint8 digest[SHA256_SIZE];
    if (size <= KEYS_SIZE + count)
        return false;
    digest_of(bytes, size - count, digest);
    return memcmp(digest, bytes + size - count, count) == 0;
}

// A whole invite ends in a port and then the checksum, even when a character in it is wrong.
static bool looks_cut_off(const guint8 *bytes, size_t size) {
    if (size <= KEYS_SIZE + CHECKSUM_SIZE || ends_in_checksum(bytes, size, CHECKSUM_SIZE - 1))
        return true;
    g_autofree char *endpoint = g_utf8_make_valid((const char *)bytes + KEYS_SIZE,
                                                  (gssize)(size - KEYS_SIZE - CHECKSUM_SIZE));
    return !g_regex_match_simple(":[0-9]{4,5}$", endpoint, 0, 0);
}

Invite *invite_parse(const char *text, GError **error) {
    g_autoptr(GString) joined = g_string_new(NULL);
    for (const char *at = text; *at; at++)
        if (g_ascii_isgraph(*at))
            g_string_append_c(joined, *at);
    if (!check_prefix(joined->str, error))
        return NULL;

    g_string_erase(joined, 0, strlen(PREFIX));
    while (joined->len % 4)
        g_string_append_c(joined, '=');
    gsize size = 0;
    g_autofree guint8 *bytes =
        g_base64_decode(g_strdelimit(g_strdelimit(joined->str, "-", '+'), "_", '/'), &size);
    if (!ends_in_checksum(bytes, size, CHECKSUM_SIZE)) {
        error_set(error, ERR_INVALID, "The invite is %s. Copy it again, whole.",
                  looks_cut_off(bytes, size) ? "cut off" : "mistyped: its checksum is wrong");
        return NULL;
    }

    g_autoptr(Invite) invite = g_new0(Invite, 1);
    zmq_z85_encode(invite->broker_key, bytes, KEY_SIZE);
    zmq_z85_encode(invite->secret_key, bytes + KEY_SIZE, KEY_SIZE);
    zmq_curve_public(invite->public_key, invite->secret_key);
    invite->endpoint = g_utf8_make_valid((const char *)bytes + KEYS_SIZE,
                                         (gssize)(size - KEYS_SIZE - CHECKSUM_SIZE));
    int port = 0;
    return endpoint_split(invite->endpoint, NULL, &port, error) ? g_steal_pointer(&invite) : NULL;
}

bool endpoint_split(const char *endpoint, char **host, int *port, GError **error) {
    const char *start = g_str_has_prefix(endpoint, "tcp://") ? endpoint + strlen("tcp://") : NULL;
    const char *colon = start ? strrchr(start, ':') : NULL;
    guint64 number = 0;
    if (!colon || colon == start ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16 - 1, &number, NULL))
        return error_set(error, ERR_USAGE,
                         "'%s' is no endpoint. Write tcp://HOST:PORT, with a port below 65535.",
                         endpoint);
    if (host)
        *host = g_strndup(start, colon - start);
    *port = (int)number;
    return true;
}
