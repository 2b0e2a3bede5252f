// lead/report/metrics.h: the team as Prometheus text.
#pragma once

#include "base/value.h"

// From the results of team.status, request.list and ledger.usage.
char *metrics_text(const json_t *status, const json_t *requests, const json_t *usage);
