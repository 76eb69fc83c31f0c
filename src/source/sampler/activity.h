/* What the kernel's scheduler says of one thread. */
#pragma once

#include <sys/types.h>

#include "util/util.h"

enum ps_run_state {
	PS_ON_CORE,
	PS_QUEUED, /* it could run, and waits for a core */
	PS_ASLEEP,
	PS_IN_DISK_WAIT,
	PS_STOPPED,
	PS_EXITED,
};

struct ps_activity_reader {
	int schedstat, status;
	uint64_t run_ns;   /* on a core, up to the scheduler's last tick or switch */
	uint64_t arrivals; /* on a core */
	int64_t surplus;   /* of arrivals over departures, while it is on none */
	enum ps_run_state state;
};

struct ps_activity_reader ps_activity_open(pid_t pid, pid_t tid);
void ps_activity_close(const struct ps_activity_reader *reader);

/* Updates the state and the run time. Returns whether the thread may have run since the last call.
 */
bool ps_activity_read(struct ps_activity_reader *reader);
