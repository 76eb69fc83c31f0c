/* One entry or return, as flow shows it. */
#pragma once

#include "model/recording.h"

struct ps_step {
	struct ps_function function; /* only its names and place */
	bool returning, unwinding;
	bool outer;	/* no event, but a frame that was there when tracing began */
	bool timed;	/* a return whose entry was seen */
	uint32_t level; /* how many calls that were seen to start are open around it */
	uint32_t process, thread;
	uint64_t fiber; /* 0 in Perl */
	uint64_t time_ns, duration_ns;
};

typedef void ps_step_fn(const struct ps_step *step, void *context);
