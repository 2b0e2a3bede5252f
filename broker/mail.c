#include "broker/mail.h"

#include "base/text.h"
#include "broker/events.h"
#include "broker/roster.h"
#include "broker/waiters.h"

int64_t mail_post(Broker *broker, const char *from, const char *to, const char *type, json_t *extra,
                  const char *content) {
    g_autoptr(json_t) fields = extra;
    store_run(broker->store,
              "INSERT INTO mail (recipient, sender, type, time, extra, content)"
              " VALUES (?, ?, ?, ?, ?, ?)",
              to, from, type, broker->now, fields, content);
    int64_t id = store_new_id(broker->store);

    bool for_user = g_str_equal(to, NAME_USER);
    if (for_user) // the event is the delivery; the row only drew an id
        store_run(broker->store, "DELETE FROM mail WHERE id = ?", id);
    bool by_member = !g_str_equal(from, NAME_USER) && !g_str_equal(from, NAME_BROKER);
    g_autofree char *shown = for_user ? g_strdup(content) : events_excerpt(content);
    events_emit(broker, "mail.sent", "member", by_member ? from : NULL, "id", id, "from", from,
                "to", to, "kind", type, "content", shown);
    waiters_wake_member(broker, to);
    return id;
}

static bool has_room(Broker *broker, const char *name, GError **error) {
    // Ids that lie close together spare the count.
    int64_t span = store_int(broker->store,
                             "SELECT (SELECT max(id) FROM mail WHERE recipient = ?1) -"
                             " (SELECT min(id) FROM mail WHERE recipient = ?1) + 1",
                             name);
    return span < LIMIT_INBOX ||
           store_int(broker->store, "SELECT count(*) FROM mail WHERE recipient = ?", name) <
               LIMIT_INBOX ||
           error_set(error, ERR_LIMIT,
                     "%s has %d unread messages, which is the limit. Wait until it has read them.",
                     name, LIMIT_INBOX);
}

static bool may_yet_read(Broker *broker, const char *name) {
    if (g_str_equal(name, NAME_USER))
        return true;
    g_autoptr(Member) member = member_by_name(broker, name);
    // A teammate's notices are few, and it must not miss that its task is gone.
    return member && member->status != SHUTDOWN &&
           (!member_is_lead(member) || has_room(broker, name, NULL));
}

void mail_notice(Broker *broker, const char *to, const char *type, json_t *extra,
                 const char *format, ...) {
    if (!may_yet_read(broker, to)) {
        json_decref(extra);
        return;
    }
    va_list args;
    va_start(args, format);
    g_autofree char *content = g_strdup_vprintf(format, args);
    va_end(args);
    mail_post(broker, NAME_BROKER, to, type, extra, content);
}

json_t *mail_about(int64_t task, int64_t attempt) {
    return task ? json_pack("{sI sI}", "task", (json_int_t)task, "attempt", (json_int_t)attempt)
                : NULL;
}

bool mail_is_waiting(Broker *broker, const char *name) {
    return store_int(broker->store, "SELECT 1 FROM mail WHERE recipient = ?", name);
}

void mail_drop(Broker *broker, const char *name, const char *type, const char *request_id) {
    store_run(broker->store,
              "DELETE FROM mail WHERE recipient = ?1 AND type = ?2 AND"
              " (?3 IS NULL OR json_extract(extra, '$.request_id') = ?3)",
              name, type, request_id);
}

void mail_return_unread(Broker *broker, const char *name) {
    g_autoptr(json_t) senders =
        store_rows(broker->store,
                   "SELECT sender, count(*) AS count, min(id), substr(content, 1, 200) AS start"
                   " FROM mail WHERE recipient = ?1 AND type IN ('message', 'broadcast') AND"
                   " sender <> ?1 GROUP BY sender",
                   name);
    store_run(broker->store, "DELETE FROM mail WHERE recipient = ?", name);
    VALUE_EACH (row, senders) {
        mail_notice(broker, value_text(row, "sender"), "undelivered", NULL,
                    "%s has gone, and never read %lld of your messages. The first began: %s", name,
                    value_int(row, "count"), value_text(row, "start"));
    }
}

void mail_forgive_chatter(Broker *broker) {
    store_run(broker->store, "DELETE FROM chatter WHERE messages > 0");
}

void mail_forgive_chatter_of(Broker *broker, const char *name) {
    store_run(broker->store,
              "DELETE FROM chatter WHERE instr(' ' || sender || ' ', ' ' || ? || ' ')", name);
}

// The row that a member's message counts in. The lead has a whole team to brief, so it has one for
// each reader. Mail to the user wakes no agent, and has none.
static char *chatter_row(const Call *call) {
    const char *to = arg_text(call, "to");
    if (!call->member || g_strcmp0(to, NAME_USER) == 0)
        return NULL;
    return g_strjoin(" ", call->member->name, member_is_lead(call->member) ? to : NULL, NULL);
}

static int64_t chatter_of(Broker *broker, const Call *call) {
    g_autofree char *row = chatter_row(call);
    if (!row || arg_bool(call, "worked"))
        return 0;
    return store_int(broker->store, "SELECT messages FROM chatter WHERE sender = ?", row);
}

static bool check_sender(Broker *broker, const Call *call, GError **error) {
    if (!call->member && call->role != ROLE_LEAD)
        return error_set(error, ERR_DENIED, "A teammate's invite can send mail only as a member.");
    if (text_is_blank(arg_text(call, "content")))
        return error_set(error, ERR_INVALID, "The message is empty. Give it some content.");
    return chatter_of(broker, call) < LIMIT_IDLE_CHATTER ||
           error_set(error, ERR_LIMIT,
                     "Not sent: you have sent %d messages while nothing has changed. Stop sending "
                     "mail. Do real work, or end your turn.",
                     LIMIT_IDLE_CHATTER);
}

static void count_chatter(Broker *broker, const Call *call) {
    if (!call->member)
        mail_forgive_chatter(broker);
    else if (arg_bool(call, "worked"))
        mail_forgive_chatter_of(broker, call->member->name);
    g_autofree char *row = chatter_row(call);
    if (row)
        store_run(broker->store, "REPLACE INTO chatter VALUES (?, ?)", row,
                  chatter_of(broker, call) + 1);
}

json_t *on_mail_send(Broker *broker, Call *call, GError **error) {
    const char *to = arg_text(call, "to");
    bool for_lead = g_str_equal(to, NAME_LEAD), for_user = g_str_equal(to, NAME_USER);
    if (!check_sender(broker, call, error))
        return NULL;
    g_autoptr(Member) reader =
        for_lead || for_user ? member_by_name(broker, to) : roster_find_live(broker, to, error);
    if ((!reader && !for_lead && !for_user) || !has_room(broker, to, error))
        return NULL;

    count_chatter(broker, call);
    json_int_t id =
        mail_post(broker, call_sender(call), to, "message", NULL, arg_text(call, "content"));
    return json_pack("{sI sb}", "id", id, "live", for_user || member_is_live(reader));
}

json_t *on_mail_broadcast(Broker *broker, Call *call, GError **error) {
    if (!check_sender(broker, call, error))
        return NULL;
    g_autoptr(json_t) names =
        store_column(broker->store, "SELECT name FROM live_teammates ORDER BY id");
    VALUE_EACH (name, names) {
        if (!has_room(broker, json_string_value(name), error))
            return NULL;
    }

    count_chatter(broker, call);
    VALUE_EACH (name, names) {
        mail_post(broker, call_sender(call), json_string_value(name), "broadcast", NULL,
                  arg_text(call, "content"));
    }
    return json_pack("{sO}", "to", names);
}

json_t *on_mail_read(Broker *broker, Call *call, GError **error) {
    int64_t bytes = arg(call, "bytes") ? CLAMP(arg_int(call, "bytes"), 0, MIB) : PAGE_BYTES;
    bool more;
    g_autoptr(json_t) mail = store_page(broker->store, bytes, &more,
                                        "SELECT id, type, sender AS [from], content, time, extra"
                                        " FROM mail WHERE recipient = ? AND id > ? ORDER BY id",
                                        call->member->name, arg_int(call, "after"));
    if (json_array_size(mail) == 0 && arg_bool(call, "wait"))
        return call_wait_for(call, call->member->own_lane);
    VALUE_EACH (message, mail) {
        json_object_update(message, value_get(message, "extra"));
        json_object_del(message, "extra");
    }
    return json_pack("{sO sb}", "mail", mail, "more", more);
}

json_t *on_mail_ack(Broker *broker, Call *call, GError **error) {
    const char *name = call->member->name;
    int64_t through = arg_int(call, "through");
    if (store_run(broker->store, "DELETE FROM mail WHERE recipient = ? AND id <= ?", name, through))
        events_emit(broker, "mail.read", "member", name, "through", through);
    return json_object();
}
