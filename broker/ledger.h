// broker/ledger.h: leave to call a model, what the calls have cost, and the team's budget.
#pragma once

#include "broker/call.h"

// Fails with ERR_BUDGET if the budget is spent.
bool ledger_check_budget(Broker *broker, GError **error);

void ledger_end_holds(Broker *broker, Millis through); // those that last no longer
void ledger_sweep(Broker *broker);                     // ends the holds that have run out

Handler on_ledger_admit, on_ledger_record, on_ledger_hold, on_ledger_budget, on_ledger_usage;
