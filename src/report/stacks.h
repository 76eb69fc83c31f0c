/* The writers of `probesmith stack`. */
#pragma once

#include "stack/backtrace.h"

void ps_snapshot_write_text(FILE *out, const struct ps_snapshot *snapshot);
void ps_snapshot_write_json(FILE *out, const struct ps_snapshot *snapshot);
