// workspace/job.h: a background command, and the file of bounded size that takes its output.
#pragma once

#include "base/child.h"
#include "base/disk.h"

enum { JOB_OUTPUT_LIMIT = 1024 * 1024 }; // past this, the older half is dropped

typedef struct {
    Child *child; // the caller sets it, having spawned it with the descriptor from job_new
    Fd pipe, file;
    guint watch;
} Job;

// Creates the file. Whatever is written to *output, which the caller closes, ends up in it.
Job *job_new(const char *path, Fd *output, GError **error);
void job_free(Job *job); // ends the command
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)
