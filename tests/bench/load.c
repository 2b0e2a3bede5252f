// load SERVER SOCKET CLIENTS SECONDS: prints how many task cycles a second the server manages.
//
// Every client has a connection of its own and one request in flight. All three protocols are
// spoken directly, so that no server's clients cost more than another's. For the server
// muster-idle, the clients only wait for work and send heartbeats.
#include "base/disk.h"
#include "base/loop.h"
#include "wire/codec.h"
#include "wire/link.h"

#include <msgpack.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SUBJECT "Migrate the module to the new API"

enum { WARM_UP = 300, LEASE = 10000, ZMTP_GREETING = 64, ZMTP_LONG = 2, ZMTP_COMMAND = 4 };

typedef struct {
    Fd fd;
    GString *input;
    int step;
    char token[32], session[33];
    json_int_t counter, settled, task;
    Millis beat_at;
} Client;

typedef struct {
    const char *name;
    void (*start)(Client *client);
    size_t (*measure)(const Client *client); // the size of the next reply, or 0 until it is whole
    void (*advance)(Client *client, const char *reply, size_t size);
} Server;

static int64_t cycles;

static void transmit(const Client *client, const void *bytes, size_t size) {
    if (!disk_write_all(client->fd, bytes, size))
        g_error("Cannot send: %s", g_strerror(errno));
}

G_GNUC_PRINTF(2, 3) static void say(const Client *client, const char *format, ...) {
    char line[256];
    va_list args;
    va_start(args, format);
    transmit(client, line, g_vsnprintf(line, sizeof line, format, args));
    va_end(args);
}

static size_t through_line(const Client *client, int lines) {
    const char *at = client->input->str;
    while (lines-- > 0 && at)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    return at ? at - client->input->str : 0;
}

static void expect(const char *reply, const char *start) {
    if (!g_str_has_prefix(reply, start))
        g_error("Expected %s, and got %s", start, reply);
}

enum { CREATING, CLAIMING, COMPLETING, GREETING, HANDSHAKE, JOINING };

static void redis_start(Client *client) {
    client->step = CREATING;
    say(client, "XADD tasks * subject \"" SUBJECT "\"\r\n");
}

static size_t redis_measure(const Client *client) {
    static const int lines[] = {[CREATING] = 2, [CLAIMING] = 13, [COMPLETING] = 1};
    return through_line(client, client->input->str[0] == '-' ? 1 : lines[client->step]);
}

static void redis_advance(Client *client, const char *reply, size_t size) {
    static const char *const starts[] = {[CREATING] = "$", [CLAIMING] = "*1", [COMPLETING] = ":1"};
    expect(reply, starts[client->step]);
    if (client->step == CREATING) {
        say(client, "XREADGROUP GROUP team %s COUNT 1 STREAMS tasks >\r\n", client->token);
    } else if (client->step == CLAIMING) {
        const char *id = reply + through_line(client, 7);
        say(client, "XACK tasks team %.*s\r\n", (int)strcspn(id, "\r"), id);
    } else {
        cycles++;
        redis_start(client);
        return;
    }
    client->step++;
}

static void beanstalkd_start(Client *client) {
    client->step = CREATING;
    say(client, "put 0 0 60 %zu\r\n" SUBJECT "\r\n", strlen(SUBJECT));
}

static size_t beanstalkd_measure(const Client *client) {
    return through_line(client, client->input->str[0] == 'R' ? 2 : 1);
}

static void beanstalkd_advance(Client *client, const char *reply, size_t size) {
    static const char *const starts[] = {"INSERTED ", "RESERVED ", "DELETED"};
    expect(reply, starts[client->step]);
    if (client->step == CREATING) {
        say(client, "reserve\r\n");
    } else if (client->step == CLAIMING) {
        say(client, "delete %ld\r\n", strtol(reply + strlen(starts[CLAIMING]), NULL, 10));
    } else {
        cycles++;
        beanstalkd_start(client);
        return;
    }
    client->step++;
}

// ZeroMQ's RFC 23: a greeting, a READY command, then frames.
static void muster_start(Client *client) {
    static const char greeting[ZMTP_GREETING] = "\xff\0\0\0\0\0\0\0\0\x7f\3\0NULL";
    client->step = GREETING;
    transmit(client, greeting, sizeof greeting);
}

static size_t header_size(const char *frame) { return frame[0] & ZMTP_LONG ? 9 : 2; }

static size_t muster_measure(const Client *client) {
    const GString *input = client->input;
    size_t header = header_size(input->str), size = 0;
    for (size_t i = 1; i < MIN(header, input->len); i++)
        size = size << 8 | (uint8_t)input->str[i];
    size = client->step == GREETING ? ZMTP_GREETING : header + size;
    return size <= input->len ? size : 0;
}

static void ask(Client *client, int step, const char *op, json_t *args) {
    char id[64];
    g_snprintf(id, sizeof id, "%s:%lld", client->token, ++client->counter);
    bool as_member = step == CLAIMING || step == COMPLETING;
    if (args)
        client->settled = client->counter;
    g_autoptr(json_t) request =
        json_pack("{si ss ss so* ss* sI}", "v", 1, "id", id, "op", op, "args", args, "session",
                  as_member ? client->session : NULL, "settled", client->settled);
    g_autoptr(GString) frame = g_string_new_len("\0", 2);
    codec_pack(request, frame);
    g_assert(frame->len - 2 <= UINT8_MAX);
    frame->str[1] = (char)(frame->len - 2);
    client->step = step;
    transmit(client, frame->str, frame->len);
}

static msgpack_object field(msgpack_object map, const char *name) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++) {
        msgpack_object_str key = map.via.map.ptr[i].key.via.str;
        if (key.size == strlen(name) && memcmp(key.ptr, name, key.size) == 0)
            return map.via.map.ptr[i].val;
    }
    g_error("A reply has no %s", name);
}

// Takes what the client needs from a reply. False while it is still connecting.
static bool muster_read(Client *client, const char *reply, size_t size) {
    static const char ready[] = "\4\x1c\5READY\x0bSocket-Type\0\0\0\6DEALER";
    if (client->step == GREETING) {
        client->step = HANDSHAKE;
        transmit(client, ready, sizeof ready - 1);
        return false;
    }
    if (reply[0] & ZMTP_COMMAND) {
        ask(client, JOINING, "member.join", json_object());
        return false;
    }
    msgpack_unpacked unpacked = {0};
    msgpack_unpack_next(&unpacked, reply + header_size(reply), size - header_size(reply), NULL);
    msgpack_object result = field(unpacked.data, "result");
    if (client->step == JOINING)
        memcpy(client->session, field(result, "session").via.str.ptr, sizeof client->session - 1);
    else if (client->task >= 0 && client->step != CREATING)
        client->task =
            field(field(result, client->step == CLAIMING ? "claim" : "next"), "id").via.i64;
    msgpack_unpacked_destroy(&unpacked);
    return true;
}

static void muster_advance(Client *client, const char *reply, size_t size) {
    if (!muster_read(client, reply, size))
        return;
    cycles += client->step == COMPLETING;
    if (client->step != CREATING)
        ask(client, CREATING, "task.add", json_pack("{ss}", "subject", SUBJECT));
    else if (!client->task)
        ask(client, CLAIMING, "work.wait", json_object());
    else
        ask(client, COMPLETING, "task.complete",
            json_pack("{sI si sb}", "task_id", client->task, "attempt", 1, "claim_next", true));
}

static void idle_advance(Client *client, const char *reply, size_t size) {
    client->task = -1;
    if (muster_read(client, reply, size) && client->step == JOINING)
        ask(client, CLAIMING, "work.wait", json_object());
}

// At a teammate's pace, from a random start.
static void keep_beating(Client *client, Millis now) {
    if (client->step != CLAIMING || client->beat_at > now)
        return;
    bool first = client->beat_at == 0;
    if (!first)
        ask(client, CLAIMING, "ping", NULL);
    Millis delay = link_beat_delay(LEASE, now);
    client->beat_at = now + (first ? g_random_int_range(0, (int)delay) : delay);
}

static const Server servers[] = {
    {"muster", muster_start, muster_measure, muster_advance},
    {"muster-idle", muster_start, muster_measure, idle_advance},
    {"redis", redis_start, redis_measure, redis_advance},
    {"beanstalkd", beanstalkd_start, beanstalkd_measure, beanstalkd_advance},
};

static void connect_client(Client *client, int number, const char *path, Fd poller) {
    *client = (Client){.fd = socket(AF_UNIX, SOCK_STREAM, 0), .input = g_string_new(NULL)};
    g_snprintf(client->token, sizeof client->token, "%08x%08x%08x%07x", g_random_int(),
               g_random_int(), g_random_int(), number);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (connect(client->fd, &address, sizeof address) != 0)
        g_error("Cannot connect to %s: %s", path, g_strerror(errno));
    epoll_ctl(poller, EPOLL_CTL_ADD, client->fd, &(struct epoll_event){EPOLLIN, {client}});
}

static void take_replies(const Server *server, Fd poller) {
    struct epoll_event events[64];
    for (int i = 0, count = epoll_wait(poller, events, G_N_ELEMENTS(events), 3); i < count; i++) {
        Client *client = events[i].data.ptr;
        char bytes[4096];
        ssize_t got = read(client->fd, bytes, sizeof bytes);
        if (got <= 0)
            g_error("The server has hung up.");
        g_string_append_len(client->input, bytes, got);
        for (size_t size; (size = server->measure(client)) > 0;) {
            server->advance(client, client->input->str, size);
            g_string_erase(client->input, 0, (gssize)size);
        }
    }
}

int main(int argc, char **argv) {
    const Server *server = NULL;
    for (size_t i = 0; argc == 5 && i < G_N_ELEMENTS(servers); i++)
        if (g_str_equal(servers[i].name, argv[1]))
            server = &servers[i];
    if (!server)
        g_error("Usage: load muster|muster-idle|redis|beanstalkd SOCKET CLIENTS SECONDS");
    int count = (int)strtol(argv[3], NULL, 10);
    Millis length = SECONDS(g_ascii_strtod(argv[4], NULL));

    Fd poller = epoll_create1(0);
    g_autofree Client *clients = g_new(Client, count);
    for (int i = 0; i < count; i++) {
        connect_client(&clients[i], i, argv[2], poller);
        server->start(&clients[i]);
    }
    for (Millis end = loop_now() + WARM_UP; loop_now() < end;)
        take_replies(server, poller);

    cycles = 0;
    Millis began = loop_now();
    while (loop_now() - began < length) {
        take_replies(server, poller);
        for (int i = 0; server->advance == idle_advance && i < count; i++)
            keep_beating(&clients[i], loop_wall_time());
    }
    printf("%.0f\n", 1000.0 * (double)cycles / (double)(loop_now() - began));
    return 0;
}
