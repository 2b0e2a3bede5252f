// wire/socket.h: a connecting ZeroMQ socket as a source of the main loop.
#pragma once

#include "base/value.h"
#include "wire/invite.h"

typedef struct Socket Socket;

typedef enum {
    SOCKET_UP,       // the handshake is done
    SOCKET_DOWN,     // a connection has ended
    SOCKET_ABSENT,   // nothing took the connection; the socket tries again
    SOCKET_STRANGER, // something did, but not the broker that we have the key of
    SOCKET_REFUSED,  // the broker does not know our key; the socket tries no more
} SocketNews;

typedef struct {
    int type; // ZMQ_DEALER or ZMQ_SUB
    const char *endpoint;
    const Invite *keys; // NULL: no CURVE
    bool eager;         // tries every few milliseconds, instead of backing off

    // Either may free the socket. The message, its last frame decoded, is borrowed.
    void (*on_message)(const char *topic, json_t *message, void *data);
    void (*on_news)(SocketNews news, void *data);
    void *data;
} SocketSpec;

Socket *socket_connect(const SocketSpec *spec, GError **error);
void socket_free(Socket *socket); // drops what is unsent
void socket_send(Socket *socket, const GString *frame);
