/*
 * Keeps a process still while it is read.
 *
 * A thread that is asleep is left alone, since even a brief stop makes some system calls fail with
 * EINTR; afterwards the scheduler's counts tell whether it stayed asleep. So a process that is
 * blocked can be read even if another tracer has it. Only a thread that runs is paused, by ptrace.
 */
#pragma once

#include <sys/types.h>

#include "stack/regions.h"

struct ps_task {
	pid_t tid;
	pid_t inner_tid; /* in its own pid namespace */
	pid_t tracer;
	uint64_t switches, stack_pointer, instruction;
	bool asleep, in_system_call;
	bool stopped; /* by a signal or a tracer */
	bool paused;  /* by us */
	bool ran;     /* when we came to it */
	bool woke;    /* during the last hold */
};

struct ps_hold {
	pid_t pid;
	struct ps_task *tasks;
	size_t task_count;
	unsigned wakings;
	bool may_ptrace;	/* without being killed by a filter */
	struct ps_task culprit; /* of the last failure */
};

enum ps_hold_result {
	PS_HOLD_DONE,
	PS_HOLD_GONE,
	PS_HOLD_BLIND,	  /* /proc does not say where a thread is */
	PS_HOLD_REFUSED,  /* a thread runs, and ptrace was refused */
	PS_HOLD_RESTLESS, /* a thread did not stop, or woke */
};

/* Returns what ps_hold_is_still() said after its last read. It runs on a thread of its own. */
typedef bool ps_held_fn(struct ps_hold *hold, void *context);

/* Calls VISIT if the process can be brought to rest. Threads that keep waking are paused too. */
enum ps_hold_result ps_hold(struct ps_hold *hold, ps_held_fn *visit, void *context);
void ps_hold_free(struct ps_hold *hold);

/* Whether no thread, or not that one, has run since the hold began. */
bool ps_hold_is_still(struct ps_hold *hold);
bool ps_task_is_still(const struct ps_hold *hold, const struct ps_task *task);

/* The task whose stack pointer is nearest to ANCHOR, in the same mapping; or NULL. */
const struct ps_task *ps_task_of(const struct ps_hold *hold, const struct ps_regions *regions,
				 uint64_t anchor);

/* Finds where a task is, without holding it. The stack pointer is 0 if it runs. */
bool ps_task_locate(pid_t pid, struct ps_task *task);
