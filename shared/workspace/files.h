// workspace/files.h: reading and changing files, inside the workspace only. Results and errors are
// written for a model. A change is atomic and keeps mode and links; an edit also keeps line ends
// and encoding.
#pragma once

#include "workspace/workspace.h"

// At most limit lines (0: as many as fit) from line offset (from 1), in at most max_bytes.
char *files_read(Workspace *workspace, const char *path, size_t offset, size_t limit,
                 size_t max_bytes, GError **error);

// With guarded, these refuse a file that has changed since this agent last read or wrote it.
char *files_write(Workspace *workspace, const char *path, const char *content, size_t size,
                  bool guarded, GError **error);
char *files_edit(Workspace *workspace, const char *path, const char *old_text, const char *new_text,
                 bool guarded, GError **error);

// Whether those have, since the last call, stored other bytes than this agent had read or written.
bool files_take_change(Workspace *workspace);
