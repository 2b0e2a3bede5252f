#include "base/detach.h"

#include "base/disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

static Fd to_parent = -1;

G_NORETURN static void wait_for_child(pid_t child, Fd from_child) {
    char ready = 0;
    int status = 0;
    if (TEMP_FAILURE_RETRY(read(from_child, &ready, 1)) == 1)
        _exit(EXIT_DONE);
    waitpid(child, &status, 0);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_ERROR);
}

bool detach_begin(GError **error) {
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return error_from_errno(error, "Cannot go into the background");
    close(ends[child ? 1 : 0]);
    if (child)
        wait_for_child(child, ends[0]);
    to_parent = ends[1];
    return true;
}

bool detach_finish(const char *log_path, GError **error) {
    if (to_parent < 0)
        return true;
    g_auto(Fd) nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    g_auto(Fd) log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (nothing < 0 || log < 0)
        return error_from_errno(error, "Cannot write %s", log_path);
    fflush(stdout);
    setsid();
    dup2(nothing, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    disk_write_all(to_parent, "", 1);
    disk_close(&to_parent);
    return true;
}
