/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The calls that were running when tracing began, which ../outer.c has read from outside. */
#pragma once

#include "source/bpf/programs/tree.bpf.h"

/* Set while the stacks are read, one process after another, and until tracing ends. */
bool starting;

/* The reader may be in a container, so it names a thread as the target's pid namespace does. */
uint64_t namespace_device, namespace_inode;

/* Both are sized before loading. */
TABLE(starts, uint32_t, struct ps_start, 1);
TABLE(outer_frames, uint32_t, struct ps_outer_frame, 1);

static __always_inline uint32_t inner_tid(void)
{
	struct bpf_pidns_info ids = {0};

	if (starting)
		bpf_get_ns_current_pid_tgid(namespace_device, namespace_inode, &ids, sizeof(ids));
	return ids.pid;
}

/* That of the current thread, until it is taken. */
static __always_inline struct ps_start *find_start(void)
{
	uint32_t tid = inner_tid();

	return tid ? bpf_map_lookup_elem(&starts, &tid) : NULL;
}

static __always_inline bool take_start(struct ps_start *start)
{
	uint32_t tid = inner_tid();
	const struct ps_start *found = tid ? bpf_map_lookup_elem(&starts, &tid) : NULL;

	if (!found)
		return false;
	*start = *found;
	bpf_map_delete_elem(&starts, &tid);
	return true;
}

static __always_inline void announce_start(struct ps_start *start,
					   const struct ps_flow_record *first)
{
	struct ps_flow_record record = {
		.type = PS_RECORD_OUTER,
		.level = start->number,
		.process = first->process,
		.thread = first->thread,
		.fiber = start->fiber,
	};

	start->number = 0;
	if (!send(&record, sizeof(record)))
		drop(PS_DROP_EVENT);
}

struct unwinding {
	struct ps_start start;
	uint32_t deepest;
	uint64_t node;
};

/* Ruby fires no return for a method that it did not see start, so its frame must be looked at. */
static __always_inline bool has_ended(const struct ps_start *start,
				      const struct ps_outer_frame *frame)
{
	uint64_t top = 0, code = 0;

	if (!frame->address)
		return false;
	bpf_probe_read_user(&top, sizeof(top), (void *)start->top_address);
	bpf_probe_read_user(&code, sizeof(code), (void *)frame->code_address);
	return top > frame->address || code != frame->code;
}

static long drop_if_ended(uint32_t step, struct unwinding *unwinding)
{
	uint32_t number = unwinding->start.frame;
	const struct ps_outer_frame *frame = bpf_map_lookup_elem(&outer_frames, &number);

	(void)step;
	if (!frame)
		return 1;
	if (frame->depth <= unwinding->deepest && !has_ended(&unwinding->start, frame)) {
		unwinding->node = frame->node;
		return 1;
	}
	unwinding->start.frame = frame->caller;
	return 0;
}

/* Drops the frames that have ended, or are too deep. Returns the node of the innermost left. */
static __always_inline uint64_t unwind_to(struct ps_start *start, uint32_t deepest)
{
	struct unwinding unwinding = {*start, deepest, PS_NODE_ROOT};

	if (start->frame)
		bpf_loop(PS_MAX_OUTER_FRAMES, drop_if_ended, &unwinding, 0);
	start->frame = unwinding.start.frame;
	return unwinding.node;
}

static __always_inline uint64_t outer_node(struct ps_start *start)
{
	return unwind_to(start, ~0U);
}

/* Perl's depth may be more than was read, if XS or a callback is among the frames. */
__noinline int ends_outer_frame(struct ps_start *start, const struct event *event)
{
	if (!start || !event)
		return false;
	unwind_to(start, event->depth - !event->record.returning);

	uint32_t number = start->frame;
	const struct ps_outer_frame *frame = bpf_map_lookup_elem(&outer_frames, &number);

	if (!frame || !event->record.returning ||
	    (frame->depth != event->depth && frame->function != event->function))
		return false;
	count(frame->node, PS_RETURNS, 1);
	start->frame = frame->caller;
	return true;
}
