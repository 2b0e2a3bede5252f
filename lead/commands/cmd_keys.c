// muster invite, keys and keys revoke: who may reach the broker from another host.
#include "base/text.h"
#include "lead/command.h"
#include "lead/launch/keys.h"
#include "lead/show/show.h"

static bool run_invite(Invocation *invocation, GError **error) {
    const char *role = value_text_or(invocation->options, "role", "teammate");
    g_autofree char *id = NULL;
    g_autoptr(Invite) invite =
        keys_create(invocation->link, role, value_text(invocation->options, "note"), &id,
                    invocation->cancel, error);
    if (!invite)
        return false;
    g_autofree char *text = invite_format(invite);
    g_autoptr(json_t) made = json_pack("{ss ss ss}", "id", id, "role", role, "invite", text);
    if (invocation->json)
        print_json(made);
    else
        puts(text);
    return true;
}

static char *show_keys(const json_t *keys) {
    GString *text =
        g_string_new(json_array_size(keys) ? "" : "No keys. muster invite makes one.\n");
    VALUE_EACH (key, keys) {
        g_autofree char *time = text_time(value_int(key, "created_at"));
        g_autofree char *note = text_line(value_text_or(key, "note", ""), 0);
        g_string_append_printf(text, "%s  %-8s  %s%s%s\n", value_text(key, "id"),
                               value_text(key, "role"), time, *note ? "  " : "", note);
    }
    return g_string_free(text, FALSE);
}

static bool run_keys(Invocation *invocation, GError **error) {
    g_autoptr(json_t) result =
        link_call(invocation->link, OP_KEY_LIST, NULL, invocation->cancel, error);
    if (!result)
        return false;
    g_autofree char *text = show_keys(value_get(result, "keys"));
    if (invocation->json)
        print_json(value_get(result, "keys"));
    else
        print_text(text);
    return true;
}

static bool run_revoke(Invocation *invocation, GError **error) {
    const char *id = options_word(invocation->options, 0);
    if (!keys_revoke(invocation->link, id, invocation->cancel, error))
        return false;
    g_autoptr(json_t) revoked = json_pack("{ss}", "id", id);
    if (invocation->json)
        print_json(revoked);
    return true;
}

static const Option invite_options[] = {
    {"role", OPT_CHOICE, "teammate|lead|observer", "What its holder may do (default: teammate)"},
    {"note", OPT_TEXT, "TEXT", "Whom it is for, as muster keys will show"},
    JSON_OPTION,
    {},
};
static const Option json_options[] = {JSON_OPTION, {}};

const Command key_commands[] = {
    {{"invite", NULL, "Print an invite, with which another host can reach the broker",
      invite_options, SETTINGS_LINK},
     run_invite},
    {{"keys", NULL, "List the keys of the invites", json_options, SETTINGS_LINK}, run_keys},
    {{"keys revoke", "ID", "End a key, and cut off whoever uses it", json_options, SETTINGS_LINK},
     run_revoke},
    {},
};
