// broker/call.h: one request, as its handler sees it.
#pragma once

#include "broker/broker.h"
#include "broker/member.h"

enum { MAX_TOPICS = 3, PAGE_BYTES = 256 * KIB };

// A process that sends requests.
typedef struct {
    char *id;        // its key and its token
    GBytes *address; // of its latest request
    Millis heard_at;
    int64_t settled;
    int64_t stored;  // no answer is stored for a higher counter; -1 until that is known
    GSList *waiting; // of Call
} Client;

typedef struct {
    const Op *op;
    json_t *request;
    json_t *args; // checked against op; may be NULL
    Client *client;
    int64_t counter;
    int64_t key;    // 0 on the local socket
    Role role;      // the key's, or less if the session is a teammate's
    Member *member; // NULL without a session
    bool fleeting;  // set by a handler whose answer need not be stored, though its op changes

    // For a call that waits.
    char *topics[MAX_TOPICS];
    GList place; // in the queue; its data is NULL until the call has waited
    int64_t member_id;
    bool woken, answered;
    Millis since;
    Millis patience, patience_left; // of work.wait; no limit if patience is 0
    bool for_lock;
} Call;

// A handler checks first and writes after: one that refuses must have changed nothing. It returns
// the result, or NULL with an error, or NULL alone after call_wait_for. A call that waits is run
// again, from the top, whenever one of its topics is woken.
typedef json_t *Handler(Broker *broker, Call *call, GError **error);

void call_free(Call *call);

// Sets the error and returns NULL, so that a handler can `return refuse(...)`.
void *refuse(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

json_t *call_wait_for(Call *call, const char *topic); // returns NULL; may be repeated
void call_forget_topics(Call *call);

// Whether the client has had, or has given up on, the answer to this change.
bool call_is_settled(const Call *call);

const char *call_sender(const Call *call); // the member's name, or "user"

json_t *arg(const Call *call, const char *name); // NULL if absent
const char *arg_text(const Call *call, const char *name);
int64_t arg_int(const Call *call, const char *name);
bool arg_bool(const Call *call, const char *name);
