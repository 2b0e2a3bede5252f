// teammate/unfinished.h: work that did not land is saved, and offered to the task's next claimant.
#pragma once

#include "wire/link.h"
#include "workspace/clone.h"

// Uploads what the clone holds, and notes it on the attempt. What the broker does not take stays
// in the clone under refs/kept. After that, the clone's files may be overwritten.
bool unfinished_save(Link *link, Clone *clone, GCancellable *cancel, GError **error);

// Shows the saved work of a claim's task in the clone, as a branch on top of the claim's head.
// Returns what to tell the worker, or "". abandoned, which may be NULL, is a clone on this host
// whose teammate died during the last attempt.
char *unfinished_offer(Link *link, Clone *clone, const json_t *claim, Clone *abandoned,
                       GCancellable *cancel, GError **error);
