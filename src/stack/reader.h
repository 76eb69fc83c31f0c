/* What each language gives to the rest of this folder. Failures are left behind as the memory's
 * fault. */
#pragma once

#include "stack/layout.h"
#include "stack/stacks.h"

#define PS_MAX_THREADS 65536

#define PS_FAULT_DAMAGED "a pointer leads to the wrong kind of data"
#define PS_FAULT_HALFWAY "it is halfway through a call or a return"

/* Where a thread is at rest. */
enum ps_rest {
	PS_REST_WAITING,     /* in a system call, by choice */
	PS_REST_INTERRUPTED, /* at any instruction */
	PS_REST_IN_JIT,	     /* at any instruction of code that comes from no file */
};

struct ps_stacks {
	pid_t pid;
	const struct ps_reader *reader;
	void *layout;
	struct ps_memory memory;
	struct ps_spots spots;
	struct ps_snapshot threads;
};

struct ps_reader {
	const char *language;
	const struct ps_wanted_row *rows;
	size_t layout_size;

	/* Adds the threads, the main one first, with no frames yet. */
	void (*list)(struct ps_stacks *stacks, struct ps_snapshot *snapshot);

	void (*walk)(struct ps_stacks *stacks, struct ps_backtrace *thread, enum ps_rest rest);
};

extern const struct ps_reader ps_perl_reader, ps_ruby_reader;
