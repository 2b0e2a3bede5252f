// agent/member.h: this process as a member of the team: its session, its claim and its mail.
#pragma once

#include "wire/link.h"

typedef struct Member Member;

struct Member {
    Link *link;
    char *name;
    json_t *team;  // the <team> that it joined
    json_t *claim; // the <claim> that it is working on, or NULL
    bool worked;   // since its last message: it changed a file, or heard from the user

    // Sees each message as it arrives, long before the model may, and perhaps again later.
    void (*on_mail)(const json_t *mail, void *data);
    void *data;

    json_int_t mail_seen; // the last id that on_mail has returned from
    guint64 mail_watch;
};

// Takes args, those of member.join less host and pid. Borrows link, and makes it patient.
Member *member_join(Link *link, json_t *args, GCancellable *cancel, GError **error);
void member_free(Member *member);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Member, member_free)

// For a sub-agent, which spends under the session that its lead gave it, and has no mail.
Member *member_of_session(Link *link, const char *name, const char *session);

// Ends the session. failure, which may be NULL, is mailed to the lead.
void member_leave(Member *member, const char *reason, const GError *failure);

// Returns once the broker has just confirmed the lease, and on_mail has seen all that it holds.
bool member_check_in(Member *member, GCancellable *cancel, GError **error);

// The unacknowledged <mail> above after: as many messages as fit in bytes, and at least one.
json_t *member_read_mail(Member *member, json_int_t after, size_t bytes, GCancellable *cancel,
                         GError **error);
void member_acknowledge(Member *member, json_int_t through);

// These do not wait.
void member_report(Member *member, const char *format, ...) G_GNUC_PRINTF(2, 3);
void member_log(Member *member, const char *kind, const char *text);

json_int_t member_task_id(const Member *member); // or 0

// {task_id, attempt} of the claim, with text under key: the arguments that end an attempt.
json_t *member_claim_args(const Member *member, const char *key, const char *text);

// Whether row, a <member> or NULL, is neither shut down nor lost.
bool member_row_is_live(const json_t *row);
