/* Gives flow and faults the frames that were there before they attached: see programs/outer.bpf.h.
 */
#pragma once

#include "model/step.h"
#include "source/bpf/feed.h"

struct ps_outer {
	struct calls_bpf *skeleton;
	struct ps_feed *feed;
	bool for_flow;

	/* For flow: each thread's frames, outermost first, each with the place that it had reached.
	 */
	struct ps_outer_thread {
		struct ps_function *frames;
		size_t frame_count;
	} * threads;
	size_t thread_count;

	uint32_t frame_count; /* for faults: how many the kernel has */
};

/*
 * Reads each process's stacks. A thread is traced from the moment at which its own was read, so
 * that no call falls between the two. One that cannot be read just has no outer frames.
 */
void ps_outer_read(struct ps_outer *outer, const pid_t *pids, size_t count);

/* Passes on the frames of the thread with that NUMBER, each as a copy of STEP. */
void ps_outer_replay(const struct ps_outer *outer, uint32_t number, struct ps_step step,
		     ps_step_fn *on_step, void *context);
void ps_outer_free(struct ps_outer *outer);
