#include "broker/gate.h"

#include "base/log.h"
#include "broker/keys.h"
#include "broker/sockets.h"
#include "wire/invite.h"

#define LOOPBACK "127.0.0.1"

enum { KEY_BYTES = 32, LAST_PORT = 65535, TUNNEL_TRIES = 20, ZAP_KEY_FRAME = 6 };

struct Gate {
    Broker *broker;
    zsock_t *router, *questions, *publisher;
    char public_key[KEY_TEXT_SIZE], secret_key[KEY_TEXT_SIZE];
    char *host; // as bound
    int port;
    char *endpoint; // as advertised
};

static void guard(Gate *gate, zsock_t *socket) {
    zsock_set_curve_server(socket, 1);
    zsock_set_curve_secretkey(socket, gate->secret_key);
    zsock_set_zap_domain(socket, "muster");
    zsock_set_tcp_keepalive(socket, 1);
    zsock_set_ipv6(socket, gate->host[0] == '[');
}

static bool bind_port(const Gate *gate, zsock_t *socket, int port, GError **error) {
    g_autofree char *endpoint = g_strdup_printf("tcp://%s:%d", gate->host, port);
    if (zmq_bind(zsock_resolve(socket), endpoint) == 0)
        return true;
    if (errno == EADDRINUSE)
        return error_set(error, ERR_TAKEN,
                         "Port %d is already in use. The broker needs %d and %d: free them, or "
                         "choose others with --listen.",
                         port, gate->port, gate->port + 1);
    if (errno == ENODEV || errno == EADDRNOTAVAIL)
        return error_set(error, ERR_FAILED,
                         "Cannot listen on %s: that is no address of this host. Give one of its IP "
                         "addresses, or 0.0.0.0 with --advertise.",
                         gate->host);
    return error_from_errno(error, "Cannot listen on %s", endpoint);
}

static bool open_publisher(Gate *gate, GError **error) {
    gate->publisher = sockets_new(ZMQ_PUB);
    guard(gate, gate->publisher);
    zsock_set_linger(gate->publisher, 0);
    if (!bind_port(gate, gate->publisher, gate->port + 1, error))
        zsock_destroy(&gate->publisher);
    return gate->publisher != NULL;
}

// Takes endpoint, the one for invites, which may be NULL.
static bool open_ports(Gate *gate, const char *host, int port, char *endpoint, GError **error) {
    g_free(gate->host);
    g_free(gate->endpoint);
    gate->host = g_strdup(g_str_equal(host, "localhost") ? LOOPBACK : host);
    gate->port = port;
    gate->endpoint = endpoint;
    if (zmq_curve_public(gate->public_key, gate->secret_key) != 0)
        return error_set(error, ERR_FAILED, "This libzmq has no CURVE, so TCP stays closed.");
    if (!open_publisher(gate, error))
        return false;
    guard(gate, gate->router);
    if (!bind_port(gate, gate->router, port, error)) {
        zsock_destroy(&gate->publisher);
        return false;
    }
    gate->broker->network.listening = true;
    gate->broker->network.endpoint = endpoint;
    return true;
}

static bool open_loopback(Gate *gate, int port, GError **error) {
    if (!open_ports(gate, LOOPBACK, port, g_strdup_printf("tcp://" LOOPBACK ":%d", port), error))
        return false;
    gate->broker->network.tunnel_port = port;
    return true;
}

// The port lies below those that the kernel hands out, so that it is still free after a restart.
static bool open_tunnel(void *gate, GError **error) {
    for (int tries = 1;; tries++) {
        g_autoptr(GError) cause = NULL;
        if (open_loopback(gate, g_random_int_range(20000, 32000), &cause))
            return true;
        if (!error_is(cause, ERR_TAKEN) || tries == TUNNEL_TRIES)
            return error_pass(error, &cause);
    }
}

static bool is_wildcard(const char *host) {
    static const char *const wildcards[] = {"*", "0.0.0.0", "[::]", NULL};
    return g_strv_contains(wildcards, host);
}

// Splits "HOST:PORT". An IPv6 host keeps its brackets.
static bool split_address(const char *address, int default_port, char **host, int *port) {
    g_autoptr(GSocketConnectable) parsed = g_network_address_parse(address, default_port, NULL);
    if (!parsed)
        return false;
    const char *name = g_network_address_get_hostname(G_NETWORK_ADDRESS(parsed));
    *host = strchr(name, ':') ? g_strdup_printf("[%s]", name) : g_strdup(name);
    *port = g_network_address_get_port(G_NETWORK_ADDRESS(parsed));
    return *name && !strpbrk(name, "/ ") && *port > 0 && *port < LAST_PORT;
}

static bool open_public(Gate *gate, const char *listen, const char *advertise, GError **error) {
    g_autofree char *host = NULL, *named_host = NULL;
    int port, named_port;
    if (!g_str_has_prefix(listen, "tcp://") ||
        !split_address(listen + strlen("tcp://"), 0, &host, &port))
        return error_set(error, ERR_USAGE,
                         "--listen takes tcp://ADDR:PORT, with a port from 1 to 65534, not '%s'.",
                         listen);
    const char *named = advertise ? advertise : host;
    if (!split_address(g_str_has_prefix(named, "tcp://") ? named + strlen("tcp://") : named, port,
                       &named_host, &named_port) ||
        (advertise && is_wildcard(named_host)))
        return error_set(error, ERR_USAGE,
                         "--advertise takes the HOST or HOST:PORT by which others reach the "
                         "broker, not '%s'.",
                         named);
    if (is_wildcard(named_host))
        log_say("%s is a wildcard address, so invites need --advertise HOST.", host);
    char *endpoint =
        is_wildcard(named_host) ? NULL : g_strdup_printf("tcp://%s:%d", named_host, named_port);
    return open_ports(gate, host, port, endpoint, error);
}

Gate *gate_open(Broker *broker, zsock_t *router, const char *listen, const char *advertise,
                GError **error) {
    g_autoptr(Gate) gate = g_new0(Gate, 1);
    gate->broker = broker;
    gate->router = router;
    gate->questions = zsock_new_rep("inproc://zeromq.zap.01");
    g_assert(gate->questions); // without it, CURVE would admit any key
    broker->network =
        (Network){.public_key = gate->public_key, .open_tunnel = open_tunnel, .data = gate};
    if (!keys_load_secret(broker, gate->secret_key, error))
        return NULL;
    if (listen)
        return open_public(gate, listen, advertise, error) ? g_steal_pointer(&gate) : NULL;

    int port = keys_tunnel_port(broker);
    g_autoptr(GError) cause = NULL;
    if (port && !open_loopback(gate, port, &cause))
        log_say("Teammates behind a tunnel cannot come back. %s", cause->message);
    return g_steal_pointer(&gate);
}

void gate_free(Gate *gate) {
    zsock_destroy(&gate->publisher);
    zsock_destroy(&gate->questions);
    explicit_bzero(gate->secret_key, sizeof gate->secret_key);
    g_free(gate->host);
    g_free(gate->endpoint);
    g_free(gate);
}

zsock_t *gate_questions(Gate *gate) { return gate->questions; }

// ZeroMQ RFC 27: version, request id, domain, address, routing id, mechanism, then the key.
void gate_answer(Gate *gate) {
    zmsg_t *question = zmsg_recv(gate->questions);
    if (!question)
        return;
    zmsg_first(question);
    zframe_t *id = zmsg_next(question), *key = NULL;
    for (int i = 2; i <= ZAP_KEY_FRAME; i++)
        key = zmsg_next(question);

    char text[KEY_TEXT_SIZE] = "";
    bool admitted = key && zframe_size(key) == KEY_BYTES &&
                    zmq_z85_encode(text, zframe_data(key), KEY_BYTES) &&
                    keys_admit(gate->broker, text);
    zsock_send(gate->questions, "sfsssz", "1.0", id, admitted ? "200" : "400",
               admitted ? "OK" : "Unknown key", text);
    zmsg_destroy(&question);
}

zsock_t *gate_publisher(Gate *gate) {
    Broker *broker = gate->broker;
    if (broker->key_revoked)
        zsock_destroy(&gate->publisher);
    broker->key_revoked = false;
    // The old socket lets go of its port in the background, so this may take a second try.
    if (!gate->publisher && broker->network.listening && !open_publisher(gate, NULL))
        broker_wake_at(broker, broker->now + 20);
    return gate->publisher;
}
