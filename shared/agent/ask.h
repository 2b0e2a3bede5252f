// agent/ask.h: a model call as the team makes it: admitted by the ledger, recorded there, and tried
// again, a bounded number of times, while the fault is the provider's.
#pragma once

#include "agent/agent.h"

// These return a reply that is whole, cut, too long or badly signed. They fail with ERR_ACCOUNT,
// ERR_MODEL, ERR_REFUSED, ERR_BUDGET or ERR_PAUSED.

// Sends the agent's history, with the mail that has arrived before each try, unless no tool may be
// used to act on it. If there is nothing to answer, since the mail that woke the agent has been
// withdrawn, the reply is empty and free.
Reply *ask_with_mail(Agent *agent, const Ask *ask, GCancellable *cancel, GError **error);

// Sends conversation as it is, and lets no tool be used.
Reply *ask_aside(Agent *agent, Conversation *conversation, GCancellable *cancel, GError **error);
