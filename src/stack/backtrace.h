/* The threads of a process, and their frames. */
#pragma once

#include <sys/types.h>

#include "stack/spots.h"

#define PS_MAX_FRAMES 100000

/* A sub, method, block or eval in progress. Its pointers lead into spots, and own nothing. */
struct ps_activation {
	struct ps_spot *spot;

	/* As the language's own backtrace has them: a function in C has its caller's place. */
	const char *label, *file;
	int64_t line; /* 0 if it is not known */

	/* The sub or method, as the probes name it; NULL for a block, an eval and the like. */
	const struct ps_function *function;
	/* The probes' depth, or 0 if they see no call here. Perl's lacks any XS and callbacks. */
	uint32_t depth;

	/* In Ruby: the control frame, and where in it is the code that it runs. */
	uint64_t address, code_address, code;
};

/* What the interpreter knows of a thread. Perl knows nothing, nor does a Ruby built by 0.1.0. */
enum ps_activity {
	PS_ACTIVITY_UNKNOWN,
	PS_ACTIVITY_RUNS,	/* it holds the global VM lock */
	PS_ACTIVITY_COLLECTS,	/* it holds that lock, and collects garbage */
	PS_ACTIVITY_WANTS_LOCK, /* it was made to give that lock up, and waits to have it back */
	PS_ACTIVITY_BLOCKS,	/* it gave the lock up: to sleep, to wait, or to work in C */
};

struct ps_backtrace {
	uint64_t id;	 /* the address of a Perl interpreter or a Ruby thread */
	uint64_t serial; /* in Perl: the number that the threads module gave it */
	uint64_t anchor; /* an address in the C stack that runs it, or 0 */
	char *name;	 /* not escaped; or NULL */
	bool main;
	/* In Ruby: the current fiber, and its pointer to its top frame. */
	uint64_t fiber, top_address;
	/* Ids of threads, or 0: the one whose suspended fiber this is; the one whose Mutex it
	 * wants. */
	uint64_t owner, holder;

	pid_t own_tid; /* as the interpreter has it, or 0; -1 while it says that there is none */
	pid_t tid;     /* in our pid namespace; 0 if it has none, or none is known */
	const char *state; /* in a snapshot: "running", "waiting", "stopped" or "suspended" */
	enum ps_activity activity; /* in a sample */

	struct ps_activation *frames; /* innermost first */
	size_t frame_count, frame_capacity;
	bool truncated;	   /* only the innermost PS_MAX_FRAMES are there */
	const char *fault; /* why there are no frames, or NULL */
};

struct ps_snapshot {
	pid_t pid;
	const char *language;
	struct ps_backtrace *threads; /* the main one first */
	size_t thread_count;
};

/* Adds an outer frame, or marks the stack as truncated and returns NULL. */
struct ps_activation *ps_backtrace_add(struct ps_backtrace *thread, struct ps_spot *spot);
void ps_backtrace_clear(struct ps_backtrace *thread);

/* Gives a place to the outermost frames that have none. */
void ps_backtrace_place(struct ps_backtrace *thread, const struct ps_spot *spot);

void ps_snapshot_free(struct ps_snapshot *snapshot);
#define PS_AUTO_SNAPSHOT PS_CLEANUP(ps_snapshot_free)
