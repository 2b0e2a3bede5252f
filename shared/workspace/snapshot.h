// workspace/snapshot.h: the user's working tree, byte for byte, as git trees.
#pragma once

#include "workspace/project.h"

typedef struct {
    Oid tree;            // all that may be pushed, and every other file that the base has
    GHashTable *private; // the paths of those others, which are ignored or withheld
    GPtrArray *withheld; // "path (why)"
    GPtrArray *unmerged; // paths in which the user's own merge has left a conflict
} Snapshot;

// base is the last team commit that the tree contains, or none. Hold the project's lock.
Snapshot *snapshot_take(const Project *project, Oid base, GCancellable *cancel, GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// The tree to push, right after snapshot_take. A private file is left out, unless a task up to
// history has landed it: then it stays as the team has it. history may be none.
bool snapshot_public_tree(const Project *project, const Snapshot *snapshot, Oid history, Oid *tree,
                          GCancellable *cancel, GError **error);

// Makes the next snapshot read every file, whatever its size and times say.
void snapshot_forget(const Project *project);
