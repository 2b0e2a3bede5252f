// broker/mail.h: mailboxes. A message stays in one until its reader acknowledges it.
#pragma once

#include "broker/call.h"

// Queues a message, or for the user only emits it, and returns its id. Takes extra, the fields
// beyond the usual ones, which may be NULL.
int64_t mail_post(Broker *broker, const char *from, const char *to, const char *type, json_t *extra,
                  const char *content);

// A message from the broker itself. It is dropped if nobody could read it.
void mail_notice(Broker *broker, const char *to, const char *type, json_t *extra,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);

json_t *mail_about(int64_t task, int64_t attempt); // an extra; NULL if task is 0

bool mail_is_waiting(Broker *broker, const char *name);

// Drops the unread messages of one type and, unless it is NULL, one request.
void mail_drop(Broker *broker, const char *name, const char *type, const char *request_id);

// Empties a mailbox that nobody will read, and tells the senders.
void mail_return_unread(Broker *broker, const char *name);

// Something has really happened, so every agent may send its full number of messages again.
void mail_forgive_chatter(Broker *broker);
void mail_forgive_chatter_of(Broker *broker, const char *name); // and the lead's to it

Handler on_mail_send, on_mail_broadcast, on_mail_read, on_mail_ack;
