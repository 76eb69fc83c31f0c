/*
 * The recent samples of every thread, and the slow calls that have been cut out of them. One source
 * adds samples and another offers calls, each from its own thread.
 */
#pragma once

#include <sys/types.h>

#include "model/latency.h"
#include "model/merge.h"

struct ps_timeline *ps_timeline_new(size_t keep);
void ps_timeline_free(struct ps_timeline *timeline);

struct ps_moment {
	pid_t pid, tid, own_tid;
	uint64_t fiber; /* 0 in Perl */
	uint64_t time_ns;
	size_t path; /* in the sampler's recording */
	enum ps_part part;
	bool holds_lock;
	bool is_queued; /* it could run, and waits for a core */
};

void ps_timeline_add(struct ps_timeline *timeline, const struct ps_moment *moment);

struct ps_timed_call {
	const struct ps_function *span;
	const char *key; /* escaped, or NULL */
	pid_t pid, own_tid;
	uint64_t fiber, start_ns, wall_ns;
	uint64_t cpu_ns; /* with the collector's; UINT64_MAX if it is not known */
	uint64_t gc_ns, lock_ns;
	struct ps_wait waits[PS_WAITS]; /* on the clock, and in any order */
	bool is_running;
	bool goes_on; /* it is running, and will be offered again for the next reading */
};

/* A call may be offered many times, and is kept once. */
void ps_timeline_offer(struct ps_timeline *timeline, const struct ps_timed_call *call);

/* Adds the calls that are kept. With FORGET, no call that has ended by now is ever added again. */
void ps_timeline_read(struct ps_timeline *timeline, const struct ps_recording *stacks,
		      struct ps_merger *merger, bool forget);

/* Copies the stacks that are still needed to a new recording, which replaces the old. */
void ps_timeline_move(struct ps_timeline *timeline, const struct ps_recording *stacks,
		      struct ps_merger *merger);
