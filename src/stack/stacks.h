/*
 * Reads the stacks of a Perl or Ruby process from outside: open it once, read it many times, and
 * close it. Nothing here prints. A *WHY is a sentence with the cause and the remedy, to be freed.
 *
 * A snapshot is exact, and may pause threads. A sample never disturbs the process. The frames of
 * either, and their spots, last until the next call for the same process.
 */
#pragma once

#include "stack/backtrace.h"
#include "stack/hold.h"

struct ps_stacks;

enum ps_stacks_result {
	PS_STACKS_OPEN,
	PS_STACKS_NO_ACCESS,
	PS_STACKS_NO_INTERPRETER,
	PS_STACKS_NO_LAYOUT, /* also for a moment after an exec, until the library is loaded */
};

/* PID is a thread group's leader. Either *STACKS or *WHY is set, and the other is NULL. */
enum ps_stacks_result ps_stacks_open(pid_t pid, struct ps_stacks **stacks, char **why);
void ps_stacks_close(struct ps_stacks *stacks);

static inline void ps_stacks_closep(struct ps_stacks **stacks)
{
	ps_stacks_close(*stacks);
}

#define PS_AUTO_STACKS PS_CLEANUP(ps_stacks_closep)

/* Sees each stack once, while the process is still held. */
typedef void ps_backtrace_fn(const struct ps_backtrace *thread, const struct ps_hold *hold,
			     const struct ps_task *task, void *context);

struct ps_inspection {
	uint64_t patience_ns;	    /* how long to go on trying */
	ps_backtrace_fn *on_thread; /* or NULL */
	void *context;
};

/* What later snapshots of a Ruby are to have too. */
struct ps_extras {
	bool fibers;  /* those that are suspended, after the threads */
	bool holders; /* of each Mutex that a thread waits for */
};

void ps_stacks_ask_for(struct ps_stacks *stacks, struct ps_extras extras);

/* Every thread with its frames, though one may have a fault; or NULL, and *WHY is set. */
const struct ps_snapshot *ps_stacks_snapshot(struct ps_stacks *stacks,
					     const struct ps_inspection *inspection, char **why);

/*
 * The threads that there are now, with no frames; none while the interpreter starts or ends. It is
 * cheap unless they have changed. A thread is known by its `id` and `tid` together, since an id may
 * be used again. NULL means that the program has ended or has been replaced by an exec.
 */
struct ps_snapshot *ps_stacks_threads(struct ps_stacks *stacks);

/*
 * Sets *ID to the thread that holds Ruby's global VM lock, or to 0. It is much cheaper than a look
 * at each thread. Fails if the interpreter has no such lock, or does not tell.
 */
bool ps_stacks_lock_holder(struct ps_stacks *stacks, uint64_t *id);

enum ps_sample_result {
	PS_SAMPLE_WHOLE, /* there are no frames if the thread is just starting or ending */
	PS_SAMPLE_SHORT, /* all that is there is true, but calls that were ending may be left out */
	PS_SAMPLE_TORN,	 /* no frames: `fault` says why */
	PS_SAMPLE_GONE,	 /* no frames: the thread or the program has ended */
};

/*
 * Fills in the frames, name and activity of one of ps_stacks_threads(). ASLEEP says that the kernel
 * has just shown it to be so. A thread that has not run since its last sample needs no other.
 */
enum ps_sample_result ps_stacks_sample(struct ps_stacks *stacks, struct ps_backtrace *thread,
				       bool asleep);
