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
	pid_t pid, tid;
	int schedstat, status, sched;
	uint64_t run_ns;   /* on a core, up to the scheduler's last tick or switch */
	uint64_t arrivals; /* on a core */
	int64_t surplus;   /* of arrivals over departures, while it is on none */
	enum ps_run_state state;
};

struct ps_activity_reader ps_activity_open(pid_t pid, pid_t tid);
void ps_activity_close(const struct ps_activity_reader *reader);

/* Updates the state and the run time. Returns whether it may have run since the last call. */
bool ps_activity_read(struct ps_activity_reader *reader);

/*
 * When the thread last left a core; or for one that is on a core, when it came there or was last
 * accounted for. The clock is that core's own. It is 0 if the kernel does not tell.
 */
uint64_t ps_activity_switched_ns(struct ps_activity_reader *reader);
