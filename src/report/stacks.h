/* The writers of `probesmith stack`. */
#pragma once

#include "stack/backtrace.h"

/* Of one process, or with WORKERS of it and its descendants. Then equal stacks are shown once. */
struct ps_snapshots {
	struct ps_snapshot *items;
	size_t count;
	bool workers;
};

void ps_snapshots_write_text(FILE *out, const struct ps_snapshots *snapshots);
void ps_snapshots_write_json(FILE *out, const struct ps_snapshots *snapshots);
