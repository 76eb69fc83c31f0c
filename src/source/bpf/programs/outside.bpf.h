/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which threads have made a call, and the time that each spends outside any call. */
#pragma once

#include "source/bpf/programs/probe.bpf.h"

#define MAX_BIRTHS (1 << 17)

const volatile bool times_outside;

/* The reader's pid namespace, unless that is the first. */
const volatile uint64_t reader_device, reader_inode;

uint64_t started_ns, outside_ns;

/* When each task of the system began, or last began a program, if that was during the trace. */
TABLE(births, uint64_t, uint64_t, MAX_BIRTHS);

/* By the thread's id as the reader sees it. */
TABLE(callers, uint32_t, bool, MAX_THREADS);

static __always_inline void note_birth(uint64_t task)
{
	uint64_t now = bpf_ktime_get_ns();

	if (times_outside)
		bpf_map_update_elem(&births, &task, &now, BPF_ANY);
}

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	note_birth(context->args[1]);
	return 0;
}

static __always_inline void begin_outside(struct ps_outside *outside)
{
	uint64_t task = bpf_get_current_task();
	const uint64_t *birth = bpf_map_lookup_elem(&births, &task);

	outside->since_ns = birth && *birth > started_ns ? *birth : started_ns;
	outside->lasts = true;
}

/* PID is the process's id to the reader, if the probe's cookie has that. */
static __always_inline void note_caller(struct ps_outside *outside, uint32_t pid, bool is_ruby)
{
	uint64_t task = bpf_get_current_pid_tgid();
	bool is_leader = task >> 32 == (uint32_t)task, yes = true;
	struct bpf_pidns_info ids = {.pid = task};

	if (reader_inode &&
	    bpf_get_ns_current_pid_tgid(reader_device, reader_inode, &ids, sizeof(ids)))
		ids.pid = is_leader ? pid : pid | PS_SOME_THREAD;

	uint32_t id = ids.pid;

	bpf_map_update_elem(&callers, &id, &yes, BPF_ANY);
	outside->caller = id ?: PS_SOME_THREAD;
	/* Ruby keeps a kernel thread waiting for a while after its Thread has ended. */
	outside->lasts = is_leader || !is_ruby;
}

/*
 * To be called after each event of the stack OWNER, which has LEVEL calls open. A fiber's time is
 * within the call that resumed it, so only the stack that last left the top level can return there.
 * At the top level, another stack means that the kernel's thread has been given to another Thread.
 */
static __always_inline void track_outside(struct ps_outside *outside, uint64_t owner,
					  uint32_t level, uint64_t now_ns)
{
	if (outside->since_ns) {
		if ((!outside->owner || outside->owner == owner) && now_ns > outside->since_ns)
			__sync_fetch_and_add(&outside_ns, now_ns - outside->since_ns);
		outside->owner = owner;
	}
	outside->since_ns = outside->owner == owner && !level ? now_ns : 0;
}

static __always_inline void end_outside(const struct ps_outside *outside)
{
	uint32_t id = outside->caller;

	if (outside->since_ns && outside->lasts)
		__sync_fetch_and_add(&outside_ns, bpf_ktime_get_ns() - outside->since_ns);
	if (!(id & PS_SOME_THREAD))
		bpf_map_delete_elem(&callers, &id);
}
