// lead/launch/crew.h: a fixed number of teammates for muster run, of whom those that die are
// replaced.
#pragma once

#include "wire/link.h"

typedef struct Crew Crew;

Crew *crew_new(Link *link, size_t size, const char *role); // borrows link and role
void crew_free(Crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, crew_free)

// Starts them, here or in turn on the hosts in settings(). Fails only if none will start.
bool crew_launch(Crew *crew, GCancellable *cancel, GError **error);

// Replaces those that are lost or that a model's failure has stopped, and sets *replaced. One that
// was asked to stop, or whose successor would meet the same bad key or setting, is not replaced.
bool crew_mend(Crew *crew, bool *replaced, GCancellable *cancel, GError **error);

// A task has ended. Without this, each place is filled only a few times.
void crew_note_progress(Crew *crew);

const char *crew_failure(const Crew *crew); // why a place was last given up, or NULL
