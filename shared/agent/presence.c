// The mark is a lock on one byte of a file, since the kernel says who holds a lock.
#include "agent/presence.h"

#include "base/disk.h"
#include "base/settings.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static Fd open_marks(void) {
    g_autofree char *path = settings_state_path("teammates.lock", NULL);
    return path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
}

// With the pid, since an earlier teammate of the name may linger.
static struct flock mark_of(const char *name, pid_t pid) {
    return (struct flock){.l_type = F_WRLCK, .l_start = (off_t)g_str_hash(name) + pid, .l_len = 1};
}

void presence_mark(const char *name) {
    struct flock mark = mark_of(name, getpid());
    Fd marks = open_marks(); // closing it would end the lock
    if (marks >= 0)
        fcntl(marks, F_SETLK, &mark);
}

bool presence_kill(const json_t *member) {
    pid_t pid = (pid_t)value_int(member, "pid");
    struct flock mark = mark_of(value_text_or(member, "name", ""), pid);
    g_auto(Fd) marks = open_marks();
    return pid > 0 && value_is(member, "host", g_get_host_name()) && marks >= 0 &&
           fcntl(marks, F_GETLK, &mark) == 0 && mark.l_type != F_UNLCK && mark.l_pid == pid &&
           kill(pid, SIGKILL) == 0;
}
