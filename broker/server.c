#include "broker/server.h"

#include "base/log.h"
#include "base/settings.h"
#include "broker/folder.h"
#include "broker/gate.h"
#include "broker/reply.h"
#include "broker/sockets.h"
#include "wire/route.h"

#include <sys/signalfd.h>

#define UNUSED_AFTER SECONDS(30)

enum { PASS_BYTES = 2 * MIB, PEER_REQUESTS = 8 };

typedef struct {
    Folder folder;
    Fd signals;
    Broker *broker;
    Gate *gate;
    zsock_t *router, *publisher;
    zloop_t *loop;
    int timer;
    Millis timer_due; // 0 while no timer runs
    Millis used_at;   // by loop_now
    GError *error;
} Server;

static void server_clear(Server *server) {
    zloop_destroy(&server->loop);
    zsock_destroy(&server->router);
    zsock_destroy(&server->publisher);
    g_clear_pointer(&server->gate, gate_free);
    zsys_shutdown(); // sends the last replies, and frees the ports for the next holder of the lock
    g_clear_pointer(&server->broker, broker_free);
    disk_close(&server->signals);
    folder_release(&server->folder);
    g_clear_error(&server->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

static void send_outbox(Server *server) {
    zsock_t *remote = gate_publisher(server->gate);
    GArray *outbox = server->broker->outbox;
    for (guint i = 0; i < outbox->len; i++) {
        const Outgoing *item = &g_array_index(outbox, Outgoing, i);
        if (item->address) {
            Bytes address = {g_bytes_get_data(item->address, NULL),
                             g_bytes_get_size(item->address)};
            sockets_send(server->router, address, item->frame);
            continue;
        }
        Bytes topic = {item->topic, strlen(item->topic)};
        sockets_send(server->publisher, topic, item->frame);
        if (remote)
            sockets_send(remote, topic, item->frame);
    }
    g_array_set_size(outbox, 0);
}

static zloop_timer_fn on_timer;

static void run_pass(Server *server, const Incoming *requests, size_t count) {
    Broker *broker = server->broker;
    broker_pass(broker, requests, count, loop_wall_time());
    send_outbox(server);
    if (server->timer_due && server->timer_due <= broker->due)
        return;
    if (server->timer_due)
        zloop_timer_end(server->loop, server->timer);
    server->timer_due = broker->due;
    Millis delay = CLAMP(broker->due - loop_wall_time(), 1, SECONDS(1));
    server->timer = zloop_timer(server->loop, (size_t)delay, 1, on_timer, server);
}

static void refuse_parts(Server *server, Bytes address) {
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_INVALID, "A request is one frame. Use a DEALER, and add no delimiter.");
    g_autoptr(GString) reply = reply_pack(NULL, NULL, error);
    sockets_send(server->router, address, reply);
}

// NULL for the local socket. A message that says nothing of its handshake gets a key of nobody's.
static const char *key_of(zmq_msg_t *body) {
    const char *key = zmq_msg_gets(body, "User-Id");
    return key || zmq_msg_gets(body, "Socket-Type") ? key : "";
}

// Reads one message into body. request->address stays NULL if it was no request.
static bool receive(Server *server, zmq_msg_t *body, Incoming *request) {
    void *router = zsock_resolve(server->router);
    uint8_t address[UINT8_MAX];
    int size = zmq_recv(router, address, sizeof address, ZMQ_DONTWAIT);
    if (size < 0)
        return false;
    zmq_msg_init(body);
    int parts = 0;
    do
        parts++;
    while (zmq_msg_recv(body, router, 0) >= 0 && zmq_msg_more(body));

    if (parts > 1) {
        refuse_parts(server, (Bytes){address, size});
        zmq_msg_close(body);
        *request = (Incoming){0};
    } else {
        *request = (Incoming){.address = g_bytes_new(address, size),
                              .public_key = key_of(body),
                              .frame = {zmq_msg_data(body), zmq_msg_size(body)}};
    }
    return true;
}

// The ROUTER takes from its peers in turn, and a pass ends once any one has had its share. So a
// flood delays the others by a few requests. Peers that share a counter only shorten the pass.
static void serve(Server *server) {
    zmq_msg_t bodies[PASS_REQUESTS];
    Incoming requests[PASS_REQUESTS];
    uint8_t taken[1024] = {0};
    size_t count = 0, bytes = 0;
    for (int i = 0; i < PASS_REQUESTS && bytes < PASS_BYTES; i++) {
        Incoming *request = &requests[count];
        if (!receive(server, &bodies[count], request))
            break;
        if (!request->address)
            continue;
        count++;
        bytes += request->frame.size;
        if (++taken[g_bytes_hash(request->address) % sizeof taken] == PEER_REQUESTS)
            break;
    }
    run_pass(server, requests, count);
    for (size_t i = 0; i < count; i++) {
        g_bytes_unref(requests[i].address);
        zmq_msg_close(&bodies[i]);
    }
    if (count > 0 || g_hash_table_size(server->broker->leases) > 0)
        server->used_at = loop_now();
}

static int on_requests(zloop_t *loop, zsock_t *router, void *data) {
    Server *server = data;
    serve(server);
    return server->broker->stopping ? -1 : 0;
}

static int stop(Server *server) {
    server->broker->stopping = true;
    return -1;
}

static int on_timer(zloop_t *loop, int timer, void *data) {
    Server *server = data;
    bool on_demand = server->broker->on_demand;
    if (folder_is_deleted(&server->folder)) {
        if (!on_demand)
            error_set(&server->error, ERR_STORAGE, "The state folder has been deleted.");
        return stop(server);
    }
    server->timer_due = 0;
    serve(server);
    bool unused = on_demand && loop_now() - server->used_at > UNUSED_AFTER;
    return unused || server->broker->stopping ? stop(server) : 0;
}

static int on_key_question(zloop_t *loop, zsock_t *socket, void *gate) {
    gate_answer(gate);
    return 0;
}

static int on_signal(zloop_t *loop, zmq_pollitem_t *item, void *server) { return stop(server); }

static bool open_broker(Server *server, GError **error) {
    const Settings *given = settings();
    Timeouts timeouts = {MIN(SECONDS(given->lease), LONGEST_LEASE),
                         SECONDS(given->shutdown_timeout), SECONDS(given->plan_timeout)};
    server->broker = broker_open(server->folder.database, timeouts, loop_wall_time(), error);
    return server->broker != NULL;
}

// Through the folder's descriptor, since a socket's path may have only 107 bytes.
static bool bind_local(Server *server, zsock_t *socket, const char *name, GError **error) {
    g_autofree char *endpoint =
        g_strdup_printf("ipc:///proc/self/fd/%d/%s", server->folder.fd, name);
    return zmq_bind(zsock_resolve(socket), endpoint) == 0 ||
           error_from_errno(error, "Cannot create the socket %s/%s", settings()->state, name);
}

static bool open_sockets(Server *server, GError **error) {
    server->router = sockets_new(ZMQ_ROUTER);
    server->publisher = sockets_new(ZMQ_PUB);
    if (!bind_local(server, server->publisher, EVENTS_SOCKET, error) ||
        !bind_local(server, server->router, BROKER_SOCKET, error))
        return false;
    server->gate =
        gate_open(server->broker, server->router, settings()->listen, settings()->advertise, error);
    return server->gate != NULL;
}

// Before libzmq starts its threads, which inherit the mask.
static Fd catch_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

static void announce(const Server *server) {
    const char *state = settings()->state, *listen = settings()->listen;
    if (!server->broker->on_demand)
        log_say("the monitoring socket is ipc://%s/" EVENTS_SOCKET "%s", state,
                listen ? ", and on TCP the port after the broker's" : "");
    log_say("listening on ipc://%s/" BROKER_SOCKET "%s%s", state, listen ? " and " : "",
            listen ? listen : "");
}

bool server_run(bool on_demand, GError **error) {
    g_auto(Server) server = {.folder = FOLDER_INIT, .signals = catch_signals()};
    zsys_handler_set(NULL);
    zsys_set_logstream(stderr);
    if (!folder_take(&server.folder, error) || !open_broker(&server, error) ||
        !open_sockets(&server, error))
        return false;

    server.broker->on_demand = on_demand;
    server.loop = zloop_new();
    zloop_reader(server.loop, server.router, on_requests, &server);
    zloop_reader(server.loop, gate_questions(server.gate), on_key_question, server.gate);
    zloop_poller(server.loop, &(zmq_pollitem_t){.fd = server.signals, .events = ZMQ_POLLIN},
                 on_signal, &server);
    server.used_at = loop_now();
    announce(&server);
    run_pass(&server, NULL, 0);
    while (!server.broker->stopping) // any signal ends zloop_start, even SIGCONT
        zloop_start(server.loop);
    return !server.error || error_pass(error, &server.error);
}
