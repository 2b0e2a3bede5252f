// teammate/desk.h: where a teammate works, and how its work leaves: a private clone from which it
// lands code, or a folder that it shares.
#pragma once

#include "wire/link.h"
#include "workspace/workspace.h"

typedef struct Desk Desk;

// Sets up the workspace of the member that link has joined as; team is its <team>. Borrows link.
Desk *desk_open(Link *link, const char *name, const json_t *team, GCancellable *cancel,
                GError **error);
void desk_free(Desk *desk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Desk, desk_free)

// Both may change with desk_begin, when the team has been given code since.
Workspace *desk_workspace(Desk *desk);
bool desk_is_shared(const Desk *desk);

// Brings the workspace to where a claim starts; for work with no task, claim is NULL. Returns what
// the worker should know, such as an earlier attempt's saved work, or "".
char *desk_begin(Desk *desk, const json_t *claim, GCancellable *cancel, GError **error);

// Whether a clone's files differ from the last call's. In a shared folder nobody can tell: false.
bool desk_has_changed(Desk *desk, GCancellable *cancel);

// Checks the work, lands it and completes the task. Returns task.complete's result. ERR_CONFLICT
// is for the author, whose task it still is: it holds the conflict, or the check's output.
json_t *desk_land(Desk *desk, const json_t *claim, const char *result, bool claim_next,
                  GCancellable *cancel, GError **error);

// Whether this claim's last landing was refused by the team's check, which the untouched head fails
// too.
bool desk_head_fails(const Desk *desk);

// Keeps unfinished work for the next claimant, also after the attempt has ended.
bool desk_save(Desk *desk, const json_t *claim, GCancellable *cancel, GError **error);
