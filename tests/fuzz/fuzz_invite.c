// An invite. No mutation gets past its checksum, so the input is also sealed as an invite's
// endpoint.
#include "fuzz.h"

#include "wire/invite.h"

static void parse(const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Invite) invite = invite_parse(text, &error);
    if (!fuzz_succeeded(invite, error))
        return;
    g_autofree char *formatted = invite_format(invite);
    g_autoptr(Invite) again = invite_parse(formatted, NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(again->endpoint, ==, invite->endpoint);
    g_assert_cmpstr(again->broker_key, ==, invite->broker_key);
    g_assert_cmpstr(again->secret_key, ==, invite->secret_key);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *text = fuzz_text(bytes, size);
    parse(text);

    Invite invite = {.endpoint = text};
    memset(invite.broker_key, '1', KEY_TEXT_SIZE - 1);
    memset(invite.secret_key, '2', KEY_TEXT_SIZE - 1);
    g_autofree char *sealed = invite_format(&invite);
    parse(sealed);
    sealed[size % strlen(sealed)] = '\0';
    parse(sealed);
    return 0;
}
