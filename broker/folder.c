#include "broker/folder.h"

#include "base/settings.h"
#include "wire/route.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool folder_take(Folder *folder, GError **error) {
    const char *state = settings()->state;
    g_autofree char *path = settings_state_path(BROKER_LOCK, error);
    if (!path)
        return false;
    g_autoptr(GError) cause = NULL;
    folder->lock = disk_lock(path, &cause);
    if (error_is(cause, ERR_TAKEN))
        return error_set(error, ERR_TAKEN,
                         "A broker is already running on %s. Use that one, or give this one "
                         "another folder with --state.",
                         state);
    if (cause)
        return error_pass(error, &cause);
    folder->database = g_build_filename(state, BROKER_DATABASE, NULL);
    folder->fd = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder->fd >= 0 || error_from_errno(error, "Cannot open %s", state);
}

void folder_release(Folder *folder) {
    if (folder->fd >= 0) {
        unlinkat(folder->fd, BROKER_SOCKET, 0);
        unlinkat(folder->fd, EVENTS_SOCKET, 0);
    }
    disk_close(&folder->fd);
    disk_close(&folder->lock);
    g_clear_pointer(&folder->database, g_free);
}

bool folder_is_deleted(const Folder *folder) {
    struct stat lock;
    return fstat(folder->lock, &lock) == 0 && lock.st_nlink == 0;
}
