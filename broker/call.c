#include "broker/call.h"

void call_free(Call *call) {
    call_forget_topics(call);
    json_decref(call->request);
    g_free(call);
}

void *refuse(GError **error, ErrorCode code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(MUSTER_ERROR, (int)code, format, args));
    va_end(args);
    return NULL;
}

json_t *call_wait_for(Call *call, const char *topic) {
    size_t used = 0;
    while (used < MAX_TOPICS && call->topics[used])
        used++;
    g_assert(call->op->waits && used < MAX_TOPICS);
    call->topics[used] = g_strdup(topic);
    return NULL;
}

void call_forget_topics(Call *call) {
    for (size_t i = 0; i < MAX_TOPICS; i++)
        g_clear_pointer(&call->topics[i], g_free);
}

bool call_is_settled(const Call *call) {
    return call->op->changes && call->counter < call->client->settled;
}

const char *call_sender(const Call *call) { return call->member ? call->member->name : NAME_USER; }

json_t *arg(const Call *call, const char *name) { return value_get(call->args, name); }

const char *arg_text(const Call *call, const char *name) { return value_text(call->args, name); }

int64_t arg_int(const Call *call, const char *name) { return value_int(call->args, name); }

bool arg_bool(const Call *call, const char *name) { return value_bool(call->args, name); }
