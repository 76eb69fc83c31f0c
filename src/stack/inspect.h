/* The form that source/bpf/outer.c has yet to leave for stack/stacks.h. */
#pragma once

#include "stack/stacks.h"

struct ps_old_inspection {
	pid_t pid;
	uint64_t patience_ns;
	ps_backtrace_fn *on_thread;
	void *context;
};

#define PS_INSPECT_FAILED true

static inline bool ps_inspect(const struct ps_old_inspection *old, struct ps_snapshot *unused,
			      char **why)
{
	const struct ps_inspection inspection = {old->patience_ns, old->on_thread, old->context};
	PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
	enum ps_stacks_result result = ps_stacks_open(old->pid, &stacks, why);

	(void)unused;
	return stacks ? !ps_stacks_snapshot(stacks, &inspection, why)
		      : result == PS_STACKS_NO_LAYOUT;
}

#define ps_inspection ps_old_inspection
