/* One process that is being sampled. */
#pragma once

#include <time.h>

#include "source/sampler/ledger.h"
#include "util/table.h"

struct ps_sampled {
	struct ps_merger *merger;
	pid_t pid;
	char *label;
	struct ps_timeline *timeline; /* or NULL */
	struct ps_stacks *stacks;     /* NULL until its interpreter is ready */
	struct ps_table ledgers;      /* by thread */

	uint64_t next_try_ns, give_up_ns; /* for opening the stacks */
	char *why;			  /* that has failed, or NULL */

	struct ps_snapshot *threads; /* as the last round listed them */
	struct ps_weight owed;	     /* since that round */
	unsigned gap;		     /* in ticks, from that round to the next */

	clockid_t clock;
	uint64_t first_cpu_ns, cpu_ns, paid_ns;
};

/* With IS_NEW, all the CPU time that it has ever used belongs to the trace. */
struct ps_sampled *ps_sampled_new(struct ps_merger *merger, pid_t pid, bool is_new);

/* Adds to the recording the CPU time that no sample stands for, and frees the process. */
void ps_sampled_free(void *process);

/* Fails, and leaves the reason in `why`, while the interpreter is not ready or cannot be read. */
bool ps_sampled_open(struct ps_sampled *process);

/* Its program has been replaced. */
void ps_sampled_reset(struct ps_sampled *process);

void ps_sampled_tick(struct ps_sampled *process, struct ps_tick *tick);

/* Gives the samples so far their CPU time. With FORGET, the recording is about to be replaced. */
void ps_sampled_pay(struct ps_sampled *process, bool forget);
