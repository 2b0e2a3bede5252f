// workspace/undo.h: noticing that a tree has lost a landed task, as after git stash or git reset.
#pragma once

#include "workspace/commits.h"

// Sets *task to the id of the latest task whose work head has and files has none of, or to 0.
bool undo_find(const Git *git, Oid head, Oid files, long *task, GCancellable *cancel,
               GError **error);
