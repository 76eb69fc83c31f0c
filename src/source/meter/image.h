/*
 * Reads the memory that one process's meter counts in. The process can write anything there at any
 * time, so it is copied first, and every number in the copy is checked.
 */
#pragma once

#include "model/merge.h"

struct ps_image_reading {
	uint32_t flags, nodes; /* of the ticket */
	uint64_t end;	       /* the tick at which calls that still run are cut off */
	double ns_per_tick;
	bool totals_only;
};

/* Adds all that it holds, and what it has lost, to the merger's recording. */
void ps_image_read(int fd, const struct ps_image_reading *reading, struct ps_merger *merger);
