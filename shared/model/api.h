// model/api.h: what differs between model APIs. A new API is one file that fills in one Api.
#pragma once

#include "model/draft.h"

#define API_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"

// Where a provider's server is, and how it knows us.
typedef struct {
    const char *url_variable, *default_url;
    const char *key_variables; // as a message names them
    const char *default_model;
    GStrv (*headers)(void); // with the key, if there is one
} Provider;

typedef struct {
    const char *word; // NULL ends a list
    ReplyOutcome outcome;
} StopReason;

struct Api {
    const char *name;
    const Provider *provider;
    const char *path; // after the base URL

    // Writing. A request is an object whose last field is the array of entries.
    const char *entries_key;
    const char *no_tools; // the field, as JSON text, that forbids their use
    void (*open)(json_t *request, const Model *model, const char *shared_system,
                 const char *own_system, const json_t *tools); // sets the fields that never change
    void (*add_result)(Conversation *conversation, const char *id, const char *text, bool failed);
    void (*add_reply)(Conversation *conversation, const json_t *message,
                      json_t *native); // NULL: send only its text and calls

    // Reading.
    void (*read_event)(Draft *draft, json_t *event);
    json_t *(*finish)(Draft *draft); // records the calls of a whole draft, and returns native
    const StopReason *stop_reasons;
};

extern const Api anthropic_api, openai_chat_api, openai_responses_api;
extern const Provider anthropic_provider, openai_provider;

// For the APIs' writers.

struct Conversation {
    const Model *model;
    GString *body; // the request, up to the end of its last entry
    size_t n_entries;
    bool has_tools;
    bool after_result; // the last thing added was a tool's result
};

void conversation_append(Conversation *conversation, json_t *entry); // takes entry

// Adds item to the array that is the last field of the last entry. Takes item.
void conversation_extend(Conversation *conversation, json_t *item);

// Makes body a whole request. Truncate it to its former length before adding more.
void conversation_close(Conversation *conversation, bool no_tools);

// A call's arguments as an object, and as the text of one. Servers refuse a history with bad JSON,
// so that becomes {}; the call's result has told the model what was wrong.
json_t *call_input(const json_t *call);
json_t *call_input_text(const json_t *call);

// For both OpenAI APIs.

bool openai_is_host(const char *host); // OpenAI itself, and no other server that speaks its APIs
json_t *openai_system(const char *shared_system, const char *own_system);
json_t *openai_function(const json_t *tool); // {name, description, parameters}
void openai_set_cache_key(json_t *request, const Model *model, const char *shared_system);
