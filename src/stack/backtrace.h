/* The stacks of a process. Its strings are as the program had them: whoever shows one escapes it.
 */
#pragma once

#include <sys/types.h>

#include "model/recording.h"

#define PS_MAX_FRAMES 100000

/* A sub, method, block or eval in progress, and the place that it has reached. */
struct ps_activation {
	char *label, *file;
	int64_t line; /* 0 if it is not known */

	/* The sub or method, as the probes name it; NULL for a block, an eval and the like. */
	struct ps_function *function;
	/* The probes' depth, or 0 if they see no call here. Perl's lacks any XS and callbacks. */
	uint32_t depth;

	/* In Ruby: the control frame, and where in it is the code that it runs. */
	uint64_t address, code_address, code;
};

struct ps_backtrace {
	uint64_t id;	 /* the address of a Perl interpreter or a Ruby thread */
	uint64_t anchor; /* an address in the C stack that runs it, or 0 */
	char *name;	 /* or NULL */
	bool main;
	uint64_t fiber,
		top_address; /* in Ruby: the current fiber, and its pointer to its top frame */

	pid_t tid;	   /* 0 if it has no thread of the kernel's at present */
	const char *state; /* "running", "waiting" or "stopped" */

	struct ps_activation *frames; /* innermost first */
	size_t frame_count;
	bool truncated;
	const char *fault; /* why there are no frames, or NULL */
};

struct ps_snapshot {
	pid_t pid;
	const char *language;
	struct ps_backtrace *threads;
	size_t thread_count;
};

/* Adds an outer frame, or marks the stack as truncated and returns NULL. */
struct ps_activation *ps_backtrace_add(struct ps_backtrace *thread);
void ps_backtrace_clear(struct ps_backtrace *thread);

void ps_snapshot_free(struct ps_snapshot *snapshot);
#define PS_AUTO_SNAPSHOT PS_CLEANUP(ps_snapshot_free)

void ps_snapshot_write_text(FILE *out, const struct ps_snapshot *snapshot);
void ps_snapshot_write_json(FILE *out, const struct ps_snapshot *snapshot);
