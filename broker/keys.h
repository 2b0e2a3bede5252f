// broker/keys.h: the CURVE keys that may use the TCP port, each with a role.
#pragma once

#include "broker/call.h"
#include "wire/invite.h"

#define KEY_REVOKED "This invite has been revoked. Ask for a new one."

// Looks up a public key, in Z85. False if it is unknown or revoked.
bool keys_find(Broker *broker, const char *public_key, int64_t *number, Role *role);

// As keys_find, outside a pass.
bool keys_admit(Broker *broker, const char *public_key);

// The broker's own key, in Z85, which is made at its first start. Call outside a pass.
bool keys_load_secret(Broker *broker, char secret[KEY_TEXT_SIZE], GError **error);

int keys_tunnel_port(Broker *broker); // that broker.listen has opened before, or 0

Handler on_key_create, on_key_list, on_key_revoke, on_broker_listen;
