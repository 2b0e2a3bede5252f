#include "wire/socket.h"

#include "wire/codec.h"

#include <zmq.h>

enum { MESSAGES_PER_DISPATCH = 64 };

struct Socket {
    GSource source;
    SocketSpec spec;
    void *socket, *monitor;
};

static int option_of(void *socket, int option) {
    int value = 0;
    size_t size = sizeof value;
    zmq_getsockopt(socket, option, &value, &size);
    return value;
}

static void set_option(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

// ZMQ_FD is edge-triggered, and any call can eat the edge: ask before and after every poll.
static gboolean is_readable(GSource *source) {
    Socket *socket = (Socket *)source;
    int events = option_of(socket->socket, ZMQ_EVENTS) | option_of(socket->monitor, ZMQ_EVENTS);
    return (events & ZMQ_POLLIN) != 0;
}

static gboolean prepare(GSource *source, int *timeout) {
    *timeout = -1;
    return is_readable(source);
}

static bool read_news(Socket *socket) {
    uint16_t event = 0;
    if (zmq_recv(socket->monitor, &event, sizeof event, ZMQ_DONTWAIT) < 0)
        return false;
    zmq_recv(socket->monitor, NULL, 0, ZMQ_DONTWAIT); // the endpoint
    SocketNews news = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED     ? SOCKET_UP
                      : event == ZMQ_EVENT_DISCONNECTED          ? SOCKET_DOWN
                      : event == ZMQ_EVENT_CONNECT_RETRIED       ? SOCKET_ABSENT
                      : event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH ? SOCKET_REFUSED
                                                                 : SOCKET_STRANGER;
    socket->spec.on_news(news, socket->spec.data);
    return true;
}

static bool read_message(Socket *socket) {
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    g_autofree char *topic = NULL;
    bool received;
    while ((received = zmq_msg_recv(&frame, socket->socket, ZMQ_DONTWAIT) >= 0) &&
           zmq_msg_more(&frame))
        if (!topic)
            topic = g_strndup(zmq_msg_data(&frame), zmq_msg_size(&frame));
    g_autoptr(json_t) message =
        received ? codec_unpack(zmq_msg_data(&frame), zmq_msg_size(&frame), NULL) : NULL;
    zmq_msg_close(&frame);
    if (message)
        socket->spec.on_message(topic, message, socket->spec.data);
    return received;
}

static gboolean dispatch(GSource *source, GSourceFunc unused, void *data) {
    Socket *socket = (Socket *)source;
    for (int i = 0; i < MESSAGES_PER_DISPATCH && !g_source_is_destroyed(source); i++)
        if (!read_message(socket) && !read_news(socket))
            break;
    return G_SOURCE_CONTINUE;
}

static void finalize(GSource *source) {
    Socket *socket = (Socket *)source;
    zmq_socket_monitor(socket->socket, NULL, 0);
    zmq_close(socket->monitor);
    zmq_close(socket->socket);
}

static void *open_socket(int type) {
    static void *context;
    if (!context) {
        context = zmq_ctx_new();
        zmq_ctx_set(context, ZMQ_MAX_SOCKETS, 64);
    }
    void *socket = zmq_socket(context, type);
    if (!socket)
        g_error("Cannot open a socket: %s.", zmq_strerror(zmq_errno()));
    set_option(socket, ZMQ_LINGER, 0);
    return socket;
}

static void configure(void *socket, const SocketSpec *spec) {
    set_option(socket, ZMQ_SNDHWM, 0);
    set_option(socket, ZMQ_RECONNECT_IVL, spec->eager ? 2 : 50);
    set_option(socket, ZMQ_RECONNECT_IVL_MAX, spec->eager ? 0 : 1000);
    if (spec->type == ZMQ_SUB)
        zmq_setsockopt(socket, ZMQ_SUBSCRIBE, "", 0);
    if (!spec->keys)
        return;
    zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, spec->keys->broker_key, KEY_TEXT_SIZE);
    zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, spec->keys->public_key, KEY_TEXT_SIZE);
    zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, spec->keys->secret_key, KEY_TEXT_SIZE);
    set_option(socket, ZMQ_IPV6, strchr(spec->endpoint, '[') != NULL);
    set_option(socket, ZMQ_CONNECT_TIMEOUT, 3000);
    set_option(socket, ZMQ_HANDSHAKE_IVL, 10000);
    // A subscriber never sends, so only the kernel can notice that its peer has vanished.
    set_option(socket, ZMQ_TCP_KEEPALIVE, 1);
    set_option(socket, ZMQ_TCP_KEEPALIVE_IDLE, 10);
    set_option(socket, ZMQ_TCP_KEEPALIVE_INTVL, 5);
    set_option(socket, ZMQ_TCP_KEEPALIVE_CNT, 3);
}

static void *open_monitor(void *socket) {
    static unsigned count;
    g_autofree char *address = g_strdup_printf("inproc://monitor-%u", count++);
    zmq_socket_monitor(socket, address,
                       ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED |
                           ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                           ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                           ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL);
    void *monitor = open_socket(ZMQ_PAIR);
    set_option(monitor, ZMQ_RCVHWM, 0); // a full monitor would block ZeroMQ's own thread
    zmq_connect(monitor, address);
    return monitor;
}

Socket *socket_connect(const SocketSpec *spec, GError **error) {
    static GSourceFuncs functions = {prepare, is_readable, dispatch, finalize};
    g_autoptr(GSource) source = g_source_new(&functions, sizeof(Socket));
    Socket *socket = (Socket *)source;
    socket->spec = *spec;
    socket->socket = open_socket(spec->type);
    socket->monitor = open_monitor(socket->socket);
    configure(socket->socket, spec);
    if (zmq_connect(socket->socket, spec->endpoint) != 0) {
        error_from_errno(error, "Cannot connect to %s", spec->endpoint);
        return NULL;
    }
    g_source_add_unix_fd(source, option_of(socket->socket, ZMQ_FD), G_IO_IN);
    g_source_add_unix_fd(source, option_of(socket->monitor, ZMQ_FD), G_IO_IN);
    g_source_attach(source, NULL);
    return socket;
}

void socket_free(Socket *socket) { g_source_destroy(&socket->source); }

void socket_send(Socket *socket, const GString *frame) {
    while (zmq_send(socket->socket, frame->str, frame->len, ZMQ_DONTWAIT) < 0 && errno == EINTR) {
    }
}
