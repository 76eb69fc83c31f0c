// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/*
 * Keeps the call tree, for calls and faults, or streams the calls, for flow.
 *
 * The time between two events of a stack goes to the node of its top frame. That is self time;
 * the reader sums the tree for totals, so recursion needs nothing here.
 */
#include "source/bpf/programs/outer.bpf.h"
#include "source/bpf/programs/outside.bpf.h"
#include "source/bpf/programs/stack.bpf.h"
#include "source/bpf/programs/tree.bpf.h"

const volatile bool following;

uint64_t outside_faults[2];
uint64_t faults_seen; /* to compare with the kernel's own count */

struct thread {
	struct ps_outside outside;
	struct ps_stack_key key; /* of the stack that it last ran */
	uint64_t node;
	struct ps_start start;
	bool in_outer; /* no call that was seen to start is open above those of the start */
	struct scratch scratch;
};

TABLE(threads, uint32_t, struct thread, MAX_THREADS);

static const struct thread new_thread;

/* A thread that has a start is traced from the moment at which that was read. */
static __always_inline struct thread *adopt_thread(uint32_t id)
{
	struct ps_start start;
	struct thread *thread = take_start(&start) ? find_or_add(&threads, &id, &new_thread) : NULL;

	if (thread) {
		thread->start = start;
		thread->in_outer = start.frame;
	}
	return thread;
}

static __always_inline struct thread *add_thread(uint32_t id)
{
	struct thread *thread = find_or_add(&threads, &id, &new_thread);

	if (thread && times_outside)
		begin_outside(&thread->outside);
	return thread;
}

/* The thread has moved to another fiber. A stack with nothing on it is not worth keeping. */
__noinline int leave_stack(const struct ps_stack_key *key, uint32_t thread, bool for_good)
{
	if (!key)
		return 0;

	struct ps_stack_key copy = *key;
	struct ps_stack *stack = bpf_map_lookup_elem(&stacks, &copy);

	if (!stack || stack->thread != thread)
		return 0;
	stack->thread = 0;
	if (for_good)
		count(stack->top.node, PS_SELF_NS, bpf_ktime_get_ns() - stack->last_ns);
	if (for_good || !stack->level)
		delete_stack(key, stack);
	return 0;
}

/* Drops the frames that the event's depth shows to be gone, and bills the time that has passed. */
__noinline int settle(const struct ps_stack_key *key, struct ps_stack *stack, struct event *event,
		      uint32_t role)
{
	if (!key || !stack || !event)
		return 0;

	bool returning = role & PS_ROLE_RETURN;

	if (role & PS_ROLE_NO_DEPTH)
		event->depth =
			returning ? depth_of(key, stack, event->function) : stack->top.depth + 1;

	uint32_t deepest = event->depth - !returning;

	if (stack->level && stack->top.depth > deepest) {
		/* A fiber that was abandoned has given its id to a new one: nothing was missed. */
		bool reborn = event->record.fiber && !returning && !stack->thread;

		if (!reborn)
			drop(PS_DROP_RETURN);
		pop_deeper_than(key, stack, reborn ? 0 : deepest);
	}

	struct ps_node *node = find_node(stack->top.node);

	if (node) {
		__sync_fetch_and_add(&node->counts[PS_SELF_NS],
				     event->record.time_ns - stack->last_ns);
		if (returning && stack->top.depth == event->depth)
			__sync_fetch_and_add(&node->counts[PS_RETURNS], 1);
	}
	stack->last_ns = event->record.time_ns;
	stack->thread = event->record.thread;
	return 0;
}

static __always_inline void stream(struct event *event, const struct ps_stack *stack, bool matched)
{
	event->record.type = PS_RECORD_FLOW;
	event->record.duration_ns = PS_UNKNOWN_DURATION;
	if (matched) {
		event->record.duration_ns = event->record.time_ns - stack->top.start_ns;
		event->record.name.line = stack->top.line;
	}
	if (!send(&event->record, sizeof(event->record)))
		drop(PS_DROP_EVENT);
}

/* Counts an event that is inside no call that was seen to start. */
static __always_inline void count_outermost(struct thread *thread, struct event *event,
					    uint64_t *node)
{
	if (!thread->start.frame || thread->start.fiber != event->record.fiber)
		count_under(event, PS_NODE_ROOT, node);
	else if (!ends_outer_frame(&thread->start, event))
		count_under(event, outer_node(&thread->start), node);
}

/* A return that matches its frame reads no string, unless it is to be shown. */
__noinline int step(struct thread *thread, struct ps_stack *stack, const struct ps_site_spec *site,
		    struct event *event)
{
	if (!thread || !stack || !site || !event)
		return 0;
	if (site->role & PS_ROLE_NO_DEPTH)
		read_name(&thread->scratch, site, event);
	settle(&thread->key, stack, event, site->role);

	bool matched = event->record.returning && stack->level && stack->top.depth == event->depth;
	struct ps_frame frame = {.start_ns = event->record.time_ns, .depth = event->depth};

	event->record.level = stack->level - matched;
	if (flow_levels ? event->record.level < flow_levels : !matched) {
		if (!event->function)
			read_name(&thread->scratch, site, event);
		if (flow_levels)
			stream(event, stack, matched);
		else if (stack->level)
			count_under(event, stack->top.node, &frame.node);
		else
			count_outermost(thread, event, &frame.node);
	}
	frame.function = event->function;
	frame.line = event->record.name.line;
	if (matched)
		pop_frame(&thread->key, stack);
	else if (!event->record.returning)
		push_frame(&thread->key, stack, &frame);
	if (times_outside)
		track_outside(&thread->outside, thread->key.owner, stack->level, frame.start_ns);
	thread->node = stack->top.node;
	thread->in_outer = !stack->level && thread->start.fiber == event->record.fiber;
	return 0;
}

SEC("uprobe")
int on_call(void *context)
{
	if (!control.enabled && !starting)
		return 0;

	uint64_t task = bpf_get_current_pid_tgid();
	uint32_t id = task;
	struct thread *thread = bpf_map_lookup_elem(&threads, &id);
	struct event event = {.record = {.thread = id, .time_ns = bpf_ktime_get_ns()}};

	if (!thread)
		thread = adopt_thread(id);
	if (!thread && !control.enabled)
		return 0;
	if (!thread)
		thread = add_thread(id);
	if (!thread) {
		drop(PS_DROP_TABLE);
		return 0;
	}

	const struct ps_site_spec *site = enter_site(context, &thread->scratch);

	if (site->role & PS_ROLE_NO_CALL)
		return 0;
	if (!thread->outside.caller)
		note_caller(&thread->outside, PS_COOKIE_PID(bpf_get_attach_cookie(context)),
			    site->role & PS_ROLE_RUBY);
	read_place(&thread->scratch, site, &event);
	event.record.process = task >> 32;
	if (flow_levels)
		event.record.process = PS_COOKIE_PID(bpf_get_attach_cookie(context)) ?: task >> 32;
	if (flow_levels && thread->start.number)
		announce_start(&thread->start, &event.record);

	uint64_t owner = event.record.fiber ?: id;

	if (thread->key.owner != owner) {
		leave_stack(&thread->key, id, false);
		thread->key = (struct ps_stack_key){.owner = owner, .process = task >> 32};
	}

	struct ps_stack *stack = find_or_add(&stacks, &thread->key, &empty_stack);

	if (stack)
		step(thread, stack, site, &event);
	else
		drop(PS_DROP_TABLE);
	return 0;
}

static __always_inline int forget_thread(uint32_t id, bool lives_on)
{
	uint64_t task = bpf_get_current_task();
	struct ps_start start;
	struct thread *thread =
		control.enabled || starting ? bpf_map_lookup_elem(&threads, &id) : NULL;

	take_start(&start);
	if (lives_on)
		note_birth(task);
	else
		bpf_map_delete_elem(&births, &task);
	if (thread) {
		end_outside(&thread->outside);
		leave_stack(&thread->key, id, true);
		bpf_map_delete_elem(&threads, &id);
	}
	return 0;
}

#include "source/bpf/programs/lifetime.bpf.h"

/*
 * A thread that has fired a probe is seen through the events of every CPU. Until then, only an
 * event that it has inherited tells that it belongs to the target.
 */
SEC("perf_event")
int on_fault(void *context)
{
	uint64_t cookie = bpf_get_attach_cookie(context);
	uint32_t id = bpf_get_current_pid_tgid();
	struct thread *thread = bpf_map_lookup_elem(&threads, &id);

	if (cookie & PS_FAULT_FOLLOWED || !following)
		__sync_fetch_and_add(&faults_seen, 1);
	if (!control.enabled && !starting)
		return 0;
	if (cookie & PS_FAULT_FOLLOWED ? thread != NULL : thread == NULL)
		return 0;

	/* It stays a stranger until its first probe, so that just one of the events counts it. */
	struct ps_start *start = thread ? &thread->start : find_start();
	uint64_t node = thread ? thread->node : PS_NODE_ROOT;

	if (!start && !control.enabled)
		return 0;
	if (start && (!thread || thread->in_outer))
		node = outer_node(start);
	if (node == PS_NODE_ROOT)
		__sync_fetch_and_add(&outside_faults[cookie & PS_FAULT_MAJOR], 1);
	else if (cookie & PS_FAULT_MAJOR)
		count(node, PS_MAJOR_FAULTS, 1);
	else
		count(node, PS_MINOR_FAULTS, 1);
	return 0;
}
