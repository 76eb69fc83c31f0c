/* What each language gives the inspector. Failures are left behind as the memory's fault. */
#pragma once

#include "stack/backtrace.h"
#include "stack/layout.h"

#define PS_MAX_THREADS 65536

#define PS_FAULT_DAMAGED "a pointer leads to the wrong kind of data"
#define PS_FAULT_HALFWAY "it is halfway through a call or a return"

struct ps_reader {
	const char *language;
	const struct ps_wanted_row *rows;
	size_t layout_size;

	/* Adds the threads, the main one first, with no frames yet. */
	void (*list)(struct ps_memory *memory, const void *layout, struct ps_snapshot *snapshot);

	/* A thread that was INTERRUPTED, and is not waiting by choice, may be at any instruction.
	 */
	void (*walk)(struct ps_memory *memory, const void *layout, struct ps_backtrace *thread,
		     bool interrupted);
};

extern const struct ps_reader ps_perl_reader, ps_ruby_reader;
