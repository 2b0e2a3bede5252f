// simulation/oracle.h: keeps its own account of the team, from events and replies alone, and ends
// the run when one of them, or the database, departs from the promises.
#pragma once

#include "tests/simulation/world.h"

typedef struct Oracle Oracle;

Oracle *oracle_new(void);
void oracle_finish(World *world, Tally *tally); // and frees it

// As each reaches or leaves the broker. False for a reply that only says that the disk has failed.
void oracle_see_request(World *world, json_t *request);
bool oracle_see_reply(World *world, json_t *reply, bool disk_works);
void oracle_see_event(World *world, json_t *event);
void oracle_inspect(World *world); // after each pass

// The process saves the messages that are new to it. Returns the id to acknowledge.
json_int_t oracle_read_mail(World *world, Process *process, const json_t *mail);

int oracle_count_tasks(World *world);
int oracle_dead_task(World *world);   // a failed or cancelled one, or 0
bool oracle_is_content(World *world); // every task is completed, and all mail is read
void oracle_print_latest(World *world);
