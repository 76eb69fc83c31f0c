/* Keeps only the stacks of a recording's slowest calls. */
#pragma once

#include "model/latency.h"
#include "model/merge.h"

/* Leaves only the stacks of the slowest calls, with their times. Any merger is of no use after. */
void ps_latency_prune(struct ps_recording *recording);

/* The same, with the spans and calls of another, which loses them. */
void ps_latency_adopt(struct ps_recording *recording, struct ps_recording *from);

/* Copies a stack with its labels and no values. COPIES has PS_NOWHERE or the copy of each path. */
size_t ps_copy_path(struct ps_merger *merger, const struct ps_recording *from, size_t path,
		    size_t *copies);
size_t *ps_no_copies(const struct ps_recording *from);
