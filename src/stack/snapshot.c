/* Reads every thread of a process while it is held still. */
#include "stack/ruby.h"

#include <sys/syscall.h>

#include "target/advice.h"
#include "target/process.h"
#include "util/filter.h"

#define MAX_REST_US 10000
#define MAX_HOLD_NS 2000000000

/* Reading a process in which nothing runs will not go better the next time. */
#define MAX_IDLE_ATTEMPTS 20

struct inspector {
	const struct ps_inspection *inspection;
	struct ps_stacks *stacks;
	struct ps_hold hold;
	struct ps_addresses fibers;
	const char *list_fault;
	bool listed, complete;
	unsigned idle_attempts;
	uint64_t held_until_ns;
};

static enum ps_rest rest_of(const struct ps_regions *regions, const struct ps_task *task)
{
	const struct ps_region *code = ps_region_of(regions, task->instruction);

	if (!task->paused && task->in_system_call)
		return PS_REST_WAITING;
	return code && code->anonymous ? PS_REST_IN_JIT : PS_REST_INTERRUPTED;
}

/* One with no thread of its own may be just between two C stacks. */
static enum ps_rest rest_of_any(const struct ps_hold *hold, const struct ps_regions *regions)
{
	for (size_t i = 0; i < hold->task_count; i++)
		if (rest_of(regions, &hold->tasks[i]) != PS_REST_WAITING)
			return PS_REST_INTERRUPTED;
	return PS_REST_WAITING;
}

static void walk(struct inspector *inspector, const struct ps_regions *regions,
		 struct ps_backtrace *thread)
{
	const struct ps_task *task = ps_task_of(&inspector->hold, regions, thread->anchor);

	thread->tid = task ? task->tid : 0;
	thread->state = thread->owner			 ? "suspended"
			: !task				 ? "waiting"
			: task->ran			 ? "running"
			: task->stopped && !task->paused ? "stopped"
							 : "waiting";
	/* One damaged stack must not spoil the rest, and many must not keep the process paused. */
	inspector->stacks->memory.fault = NULL;
	inspector->stacks->memory.work = 0;
	ps_expect(&inspector->stacks->memory, ps_now_ns() < inspector->held_until_ns,
		  "the threads before it took too long to read");
	inspector->stacks->reader->walk(inspector->stacks, thread,
					thread->owner ? PS_REST_WAITING
					: task	      ? rest_of(regions, task)
						      : rest_of_any(&inspector->hold, regions));
	thread->fault = inspector->stacks->memory.fault;
	if (thread->fault)
		ps_backtrace_clear(thread);
}

/* A stack that was read well is kept, so that busy threads need not all be lucky at once. */
static struct ps_backtrace *read_before(const struct ps_snapshot *snapshot, uint64_t id)
{
	for (size_t i = 0; i < snapshot->thread_count; i++)
		if (snapshot->threads[i].id == id && !snapshot->threads[i].fault)
			return &snapshot->threads[i];
	return NULL;
}

static void drop_empty_fibers(struct ps_snapshot *snapshot)
{
	size_t kept = 0;

	for (struct ps_backtrace *one = snapshot->threads;
	     one < snapshot->threads + snapshot->thread_count; one++) {
		if (one->owner && !one->frame_count)
			free(one->frames);
		else
			snapshot->threads[kept++] = *one;
	}
	snapshot->thread_count = kept;
}

static void accept_threads(struct inspector *inspector, const struct ps_regions *regions,
			   struct ps_snapshot *fresh)
{
	const struct ps_inspection *inspection = inspector->inspection;
	struct ps_snapshot old = inspector->stacks->threads;

	inspector->listed = inspector->complete = true;
	for (size_t i = 0; i < fresh->thread_count; i++) {
		struct ps_backtrace *thread = &fresh->threads[i];
		struct ps_backtrace *before = read_before(&old, thread->id);
		const struct ps_task *task = ps_task_of(&inspector->hold, regions, thread->anchor);

		if (before) {
			struct ps_backtrace unread = *thread;

			*thread = *before;
			*before = unread;
		} else if (thread->fault) {
			/* A fiber that nothing refers to may have lost its code already. */
			inspector->complete = inspector->complete && thread->owner;
		} else if (task && inspection->on_thread) {
			inspection->on_thread(thread, &inspector->hold, task, inspection->context);
		}
	}
	drop_empty_fibers(fresh);
	inspector->stacks->threads = *fresh;
	*fresh = old;
}

static bool read_process(struct ps_hold *hold, void *context)
{
	struct inspector *inspector = context;
	PS_AUTO_SNAPSHOT struct ps_snapshot fresh = {hold->pid, inspector->stacks->reader->language,
						     NULL, 0};
	PS_CLEANUP(ps_regions_free) struct ps_regions regions;
	bool idle = true;

	inspector->held_until_ns = ps_now_ns() + MAX_HOLD_NS;
	ps_regions_read(hold->pid, &regions);
	ps_memory_reset(&inspector->stacks->memory);
	ps_spots_forget(&inspector->stacks->spots);
	inspector->stacks->witness_count = 0;
	inspector->stacks->reader->list(inspector->stacks, &fresh);
	if (inspector->stacks->extras.holders)
		ps_ruby_find_holders(inspector->stacks, &fresh);

	const char *fault = inspector->stacks->memory.fault;

	if (!fault && inspector->fibers.count)
		ps_ruby_add_fibers(inspector->stacks, &inspector->fibers, &fresh);
	for (size_t i = 0; !fault && i < fresh.thread_count; i++)
		if (!read_before(&inspector->stacks->threads, fresh.threads[i].id))
			walk(inspector, &regions, &fresh.threads[i]);
	if (!ps_hold_is_still(hold))
		return false;
	inspector->list_fault = fault;
	if (!fault)
		accept_threads(inspector, &regions, &fresh);
	for (size_t i = 0; i < hold->task_count; i++)
		idle = idle && !hold->tasks[i].ran;
	inspector->idle_attempts = idle ? inspector->idle_attempts + 1 : 0;
	return true;
}

static char *explain(const struct inspector *inspector, enum ps_hold_result result)
{
	const struct ps_task *task = &inspector->hold.culprit;
	int pid = (int)inspector->hold.pid;
	struct ps_process_status status, tracer;

	if (!ps_process_status(pid, &status) || status.zombie)
		return ps_format("process %d ended before its stack could be read", pid);
	if (inspector->list_fault)
		return ps_format("cannot find the threads of process %d, since %s: if it is just "
				 "starting or ending, try again",
				 pid, inspector->list_fault);

	PS_AUTO_FREE char *advice = ps_ptrace_advice(pid);

	if (result == PS_HOLD_BLIND)
		return ps_format(
			"cannot read /proc/%d/task/%d/syscall, which tells whether a thread "
			"is at rest: %s",
			pid, (int)task->tid, advice);
	if (result == PS_HOLD_REFUSED && task->tracer && ps_process_status(task->tracer, &tracer))
		return ps_format(
			"process %d keeps running, and cannot be paused while process %d "
			"traces it: try again when it blocks, or end that tracer; if it is "
			"probesmith, give it --no-ptrace",
			pid, (int)tracer.leader);
	if (result == PS_HOLD_REFUSED)
		return ps_format("process %d keeps running, so try again when it blocks, since "
				 "ptrace may not pause it: %s",
				 pid, advice);
	return ps_format("the threads of process %d did not all come to rest: try again", pid);
}

void ps_stacks_ask_for(struct ps_stacks *stacks, struct ps_extras extras)
{
	if (stacks->reader == &ps_ruby_reader)
		stacks->extras = extras;
}

const struct ps_snapshot *ps_stacks_snapshot(struct ps_stacks *stacks,
					     const struct ps_inspection *inspection, char **why)
{
	struct inspector inspector = {
		inspection, stacks,
		.hold = {.pid = stacks->pid, .may_ptrace = ps_may_call(SYS_ptrace)}};
	enum ps_hold_result result;

	if ((stacks->extras.fibers || stacks->extras.holders) && !ps_ruby_has_extras(stacks)) {
		*why = ps_format(
			"the interpreter of process %d does not describe its fibers and locks: "
			"build it with this `probesmith build`, and restart the process",
			(int)stacks->pid);
		return NULL;
	}
	ps_memory_reset(&stacks->memory);
	if (stacks->extras.fibers)
		ps_ruby_search_fibers(stacks, &inspector.fibers);

	uint64_t deadline = ps_now_ns() + inspection->patience_ns;

	ps_snapshot_free(&stacks->threads);
	ps_spots_free(&stacks->spots);
	stacks->listed_ns = 0;
	for (unsigned rest_us = 200;; rest_us += rest_us < MAX_REST_US ? rest_us / 4 : 0) {
		result = ps_hold(&inspector.hold, read_process, &inspector);
		if (inspector.complete || result == PS_HOLD_GONE || result == PS_HOLD_BLIND ||
		    inspector.idle_attempts == MAX_IDLE_ATTEMPTS || ps_now_ns() > deadline)
			break;
		usleep(rest_us);
	}
	*why = inspector.listed ? NULL : explain(&inspector, result);
	ps_hold_free(&inspector.hold);
	free(inspector.fibers.items);
	return inspector.listed ? &stacks->threads : NULL;
}
