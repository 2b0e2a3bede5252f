// lead/code/sync.h: keeps the user's tree and the team's code in step, for the lead and for muster
// run. Where teammates share the folder, there is nothing to do and every call succeeds.
#pragma once

#include "wire/link.h"

typedef struct Sync Sync;

Sync *sync_new(Link *link); // borrows link
void sync_free(Sync *sync);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sync, sync_free)

// Pushes, before work is handed out. Fails only if teammates would have no code to start from.
bool sync_hand_out(Sync *sync, GCancellable *cancel, GError **error);

// Pulls what has landed; cheap if nothing has. Returns false if some of it is not in the tree.
bool sync_take_landed(Sync *sync, GCancellable *cancel);

// What the calls above have told the user since it was last asked, and that the lead should know
// too: why syncing is paused, which files conflict or are withheld. NULL if nothing.
char *sync_take_notice(Sync *sync);

bool sync_is_shared(const Sync *sync); // teammates work in this very folder

// /push and /pull. They return what happened, for the user, and end a pause.
char *sync_push(Sync *sync, GCancellable *cancel, GError **error);
char *sync_pull(Sync *sync, bool markers, GCancellable *cancel, GError **error);

// The same, for muster push and pull. Returns {summary, head, pushed, new_history, pulled,
// conflicts, withheld}; in a shared folder, only the summary.
typedef enum { SYNC_PUSH, SYNC_REPLACE, SYNC_PULL, SYNC_PULL_MARKERS } SyncRequest;
json_t *sync_on_request(Sync *sync, SyncRequest request, GCancellable *cancel, GError **error);
