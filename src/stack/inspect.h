/* Reads the stacks of a running process from outside. */
#pragma once

#include "stack/backtrace.h"
#include "stack/hold.h"

/* Sees each stack once, while the process is still held. */
typedef void ps_backtrace_fn(const struct ps_backtrace *thread, const struct ps_hold *hold,
			     const struct ps_task *task, void *context);

struct ps_inspection {
	pid_t pid;
	uint64_t patience_ns;	    /* how long to go on trying */
	ps_backtrace_fn *on_thread; /* or NULL */
	void *context;
};

enum ps_inspect_result {
	PS_INSPECT_DONE, /* though a thread may have a fault */
	PS_INSPECT_NO_ACCESS,
	PS_INSPECT_NO_INTERPRETER,
	PS_INSPECT_FAILED,
};

/*
 * Says nothing. Unless it is done, *WHY is a sentence with the cause and the remedy, which the
 * caller frees.
 */
enum ps_inspect_result ps_inspect(const struct ps_inspection *inspection,
				  struct ps_snapshot *snapshot, char **why);
