/* Keeps the list of a running process's threads, each with its id in the kernel. */
#include "stack/reader.h"

#include <sys/syscall.h>

#include "target/thread.h"
#include "util/filter.h"

/* Even if no witness tells of a change, to try again for the ids that are missing. */
#define LIST_EVERY_NS 250000000

uint64_t ps_stacks_rely(struct ps_stacks *stacks, uint64_t base, struct ps_member_at member)
{
	if (!stacks->memory.fault && stacks->witness_count < (size_t)4 * PS_MAX_THREADS)
		ps_witness_take(PS_APPEND(stacks->witnesses, stacks->witness_count),
				&stacks->memory, base + member.offset, member.size);
	return ps_peek(&stacks->memory, base, member);
}

/* A running task hides its stack pointer, but libc keeps its robust list in the same mapping. */
static void locate_tasks(struct ps_hold *tasks, const struct ps_regions *regions)
{
	bool may_ask = ps_may_call(SYS_get_robust_list);

	for (struct ps_task *task = tasks->tasks; task < tasks->tasks + tasks->task_count; task++) {
		const struct ps_region *stack = NULL;
		uintptr_t head = 0;
		size_t size;

		ps_task_locate(tasks->pid, task);
		if (!task->asleep && task->tid != tasks->pid && may_ask &&
		    syscall(SYS_get_robust_list, task->tid, &head, &size) == 0)
			stack = ps_region_of(regions, head);
		if (stack)
			task->stack_pointer = stack->start;
	}
}

static bool lacks_tid(const struct ps_backtrace *thread)
{
	return !thread->tid && thread->own_tid >= 0;
}

static void list_unclaimed(const struct ps_snapshot *list, struct ps_hold *tasks)
{
	PS_AUTO_FREE pid_t *tids = NULL;
	size_t count = ps_list_threads(list->pid, &tids);
	struct ps_index claimed = {0};

	for (size_t i = 0; i < list->thread_count; i++)
		if (ps_index_find(&claimed, (uint64_t)list->threads[i].tid) == PS_NOWHERE)
			ps_index_add(&claimed, (uint64_t)list->threads[i].tid, i);
	for (size_t i = 0; i < count; i++)
		if (ps_index_find(&claimed, (uint64_t)tids[i]) == PS_NOWHERE)
			*PS_APPEND(tasks->tasks, tasks->task_count) = (struct ps_task){
				.tid = tids[i], .inner_tid = ps_thread_own_id(list->pid, tids[i])};
	ps_index_free(&claimed);
}

/* By the id that the interpreter has, which a fork leaves stale; or else by the C stack. */
static void find_tids(struct ps_snapshot *list)
{
	PS_CLEANUP(ps_hold_free) struct ps_hold tasks = {.pid = list->pid};
	PS_CLEANUP(ps_regions_free) struct ps_regions regions = {0};

	list_unclaimed(list, &tasks);
	for (struct ps_backtrace *thread = list->threads;
	     thread < list->threads + list->thread_count; thread++) {
		for (size_t i = 0; lacks_tid(thread) && i < tasks.task_count; i++)
			if (thread->own_tid && tasks.tasks[i].inner_tid == thread->own_tid)
				thread->tid = tasks.tasks[i].tid;
		if (!lacks_tid(thread) || (thread->own_tid && !thread->main))
			continue;
		if (!regions.count) {
			ps_regions_read(list->pid, &regions);
			locate_tasks(&tasks, &regions);
		}

		const struct ps_task *task = ps_task_of(&tasks, &regions, thread->anchor);

		thread->tid = task ? task->tid : thread->main ? list->pid : 0;
	}
}

static bool is_same(const struct ps_backtrace *old, const struct ps_backtrace *thread)
{
	return old->id == thread->id && old->own_tid == thread->own_tid &&
	       old->serial == thread->serial;
}

/* Threads stay in their order, so the search goes on from the last one that was found. */
static void take_list(struct ps_stacks *stacks, struct ps_snapshot *fresh)
{
	struct ps_snapshot old = stacks->threads;
	bool complete = true;
	size_t next = 0;

	for (size_t i = 0; i < fresh->thread_count; i++) {
		for (size_t j = next; j < old.thread_count; j++) {
			if (is_same(&old.threads[j], &fresh->threads[i])) {
				fresh->threads[i].tid = old.threads[j].tid;
				next = j + 1;
				break;
			}
		}
		complete = complete && !lacks_tid(&fresh->threads[i]);
	}
	if (!complete)
		find_tids(fresh);
	stacks->threads = *fresh;
	*fresh = old;
}

bool ps_stacks_list_changed(struct ps_stacks *stacks)
{
	ps_witnesses_ask(stacks->witnesses, stacks->witness_count, &stacks->memory);
	ps_memory_fetch(&stacks->memory);
	return !ps_witnesses_hold(stacks->witnesses, stacks->witness_count);
}

struct ps_snapshot *ps_stacks_threads(struct ps_stacks *stacks)
{
	uint64_t now = ps_now_ns();

	if (!ps_memory_is_there(&stacks->memory))
		return NULL;
	if (now - stacks->listed_ns < LIST_EVERY_NS && !ps_stacks_list_changed(stacks))
		return &stacks->threads;

	PS_AUTO_SNAPSHOT struct ps_snapshot fresh = {stacks->pid, stacks->reader->language, NULL,
						     0};

	ps_memory_reset(&stacks->memory);
	stacks->witness_count = 0;
	stacks->reader->list(stacks, &fresh);
	/* A list that changed while it was read is tried again next time, and the old one serves.
	 */
	stacks->listed_ns = stacks->memory.fault ? 0 : now;
	if (!stacks->memory.fault || !fresh.thread_count)
		take_list(stacks, &fresh);
	return &stacks->threads;
}

bool ps_stacks_lock_holder(struct ps_stacks *stacks, uint64_t *id)
{
	if (!stacks->lock)
		return false;
	ps_memory_queue(&stacks->memory, stacks->lock, id, sizeof(*id));
	return ps_memory_fetch(&stacks->memory);
}
