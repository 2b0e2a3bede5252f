// workspace/workspace.h: the folder that an agent works in, and the walls around it.
#pragma once

#include "base/loop.h"

typedef struct Workspace Workspace;

typedef struct {
    const char *root; // absolute: where the files are

    // For a clone on the user's host: the project's own path. The sandbox mounts root there, and
    // the file tools accept it. NULL otherwise.
    const char *project;

    // Paths, relative to project, of the user's dependency folders. They appear read-only at the
    // same place in the workspace; without the sandbox, only to the file tools. May be NULL.
    const char *const *borrowed;

    // Folders that commands must be able to read although they lie in a hidden one, such as a git
    // folder in the state folder. May be NULL.
    const char *const *readable;
} WorkspaceSpec;

// Copies spec. The sandbox is as settings() says; if it cannot start, this fails with the cure.
Workspace *workspace_new(const WorkspaceSpec *spec, GCancellable *cancel, GError **error);
void workspace_free(Workspace *workspace); // ends its background commands
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

const char *workspace_root(const Workspace *workspace);
const char *workspace_path(const Workspace *workspace); // the root as commands see it
bool workspace_is_sandboxed(const Workspace *workspace);

// Where path really leads, relative to the root, with links followed. It need not exist. Fails if
// it leads outside.
char *workspace_resolve(const Workspace *workspace, const char *path, GError **error);
