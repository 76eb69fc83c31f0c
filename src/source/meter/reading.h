/* How and when one process's meter is read. */
#pragma once

#include "source/meter/spans.h"

struct ps_image_reading {
	uint64_t end; /* the tick at which running calls are cut off, if the process has not said */
	double ns_per_tick;
	bool totals_only;
	uint64_t serial; /* of the process */
	bool goes_on;	 /* it will be read again */
	bool only_ended; /* calls that are open are of no interest */
	uint64_t now_ns;
	int pid;
	struct ps_spans *spans; /* NULL for any other job */
};
