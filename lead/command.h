// lead/command.h: the commands of muster. Each is a row beside its handler, in a cmd_*.c file.
#pragma once

#include "base/settings.h"
#include "wire/link.h"

typedef struct {
    json_t *options;      // from options_parse
    bool json;            // --json was given
    Link *link;           // open, unless the command is offline
    GCancellable *cancel; // by SIGINT or SIGTERM
    ExitCode exit_code;   // for a command that succeeds, yet must not exit 0
} Invocation;

typedef struct {
    Usage usage;
    bool (*run)(Invocation *invocation, GError **error); // NULL ends a list
    bool offline;                                        // opens no link, or its own
    bool hidden;                                         // Muster runs it, not the user
} Command;

#define JSON_OPTION                                                                                \
    { "json", OPT_FLAG, NULL, "Print JSON" }

// A heading of --help, and the commands under it.
typedef struct {
    const char *heading; // NULL ends the list
    const Command *const *lists;
} CommandGroup;

extern const CommandGroup command_groups[];
extern const Command lead_command; // muster itself
