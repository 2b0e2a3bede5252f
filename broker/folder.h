// broker/folder.h: the state folder. Whoever holds its lock is the broker.
#pragma once

#include "base/disk.h"

typedef struct {
    Fd lock, fd;
    char *database; // its path
} Folder;

#define FOLDER_INIT                                                                                \
    { .lock = -1, .fd = -1 }

// Locks the folder of settings(). ERR_TAKEN if a broker is running there.
bool folder_take(Folder *folder, GError **error);
void folder_release(Folder *folder); // and removes the sockets' files
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_release)

bool folder_is_deleted(const Folder *folder);
