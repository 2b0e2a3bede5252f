// broker/locks.h: named resources, usually paths. Asking never waits; mail announces a release.
#pragma once

#include "broker/call.h"

void locks_release_all(Broker *broker, const Member *member); // and stops its waiting

bool locks_any_held(Broker *broker, const Member *member);
bool locks_is_waiting(Broker *broker, const Member *member);
void locks_stop_waiting(Broker *broker, const Member *member);

Handler on_lock_acquire, on_lock_release, on_lock_check;
