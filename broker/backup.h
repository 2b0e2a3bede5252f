// broker/backup.h: a copy of the live database, made a little at a time between passes.
#pragma once

#include "broker/call.h"

typedef struct Backup Backup;

void backup_free(Backup *backup);

// Copies the next pages, if a copy is being made. Call outside a transaction.
void backup_advance(Broker *broker);

void backup_sweep(Broker *broker); // drops the copy of a client that has fallen silent

Handler on_broker_backup;
