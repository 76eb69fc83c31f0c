/*
 * Turns one thread's samples into time. Each sample has the wall time of its tick. The CPU time
 * that the kernel says the thread has used is shared equally among the samples that found it on a
 * core, so the total is the kernel's, and only its division is an estimate.
 */
#pragma once

#include "model/timeline.h"
#include "source/sampler/activity.h"
#include "source/sampler/ticker.h"
#include "stack/stacks.h"

struct ps_ledger {
	struct ps_merger *merger;
	const char *process; /* its label */
	struct ps_activity_reader activity;
	size_t path;		      /* of the last sample, or PS_NOWHERE */
	enum ps_run_state state;      /* likewise */
	size_t *unpaid, unpaid_count; /* the paths of samples on a core that have no CPU time yet */
	uint64_t paid_until_ns, paid_ns, ticks, period_ns;
	uint64_t torn; /* samples since the last whole one */
	bool was_seen;
	struct ps_timeline *timeline; /* that hears of each sample, or NULL */
	struct ps_moment moment;      /* the last */

	/* The last stack, outermost first, which the next mostly repeats. */
	struct ps_ledger_frame {
		size_t function, path;
		int64_t line;
	} * frames;
	size_t frame_count, frame_capacity;
};

/* PROCESS must outlast it. */
struct ps_ledger *ps_ledger_open(struct ps_merger *merger, const char *process, pid_t pid,
				 pid_t tid);

/* Pays what is due, and returns all the CPU time that it has given out. */
uint64_t ps_ledger_close(struct ps_ledger *ledger);

/* What a sample stands for. One with no wall time is taken only if the thread is on a core. */
struct ps_weight {
	uint64_t wall_ns;
	unsigned ticks;
};

void ps_ledger_sample(struct ps_ledger *ledger, struct ps_stacks *stacks, pid_t pid,
		      struct ps_backtrace *thread, struct ps_tick *tick, struct ps_weight weight);

/* The recording is about to be replaced, so no position in it is used again. */
void ps_ledger_forget(struct ps_ledger *ledger);

/* Gives the samples so far their CPU time. */
void ps_ledger_pay(struct ps_ledger *ledger);
