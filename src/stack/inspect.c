#include "stack/inspect.h"

#include <errno.h>
#include <string.h>

#include "stack/reader.h"
#include "target/process.h"

#define MAX_REST_US 10000
#define MAX_HOLD_NS 2000000000

/* Reading a process in which nothing runs will not go better the next time. */
#define MAX_IDLE_ATTEMPTS 20

struct inspector {
	const struct ps_inspection *inspection;
	const struct ps_reader *reader;
	void *layout;
	struct ps_memory memory;
	struct ps_hold hold;
	struct ps_snapshot *snapshot;
	const char *list_fault;
	bool listed, complete;
	unsigned idle_attempts;
	uint64_t held_until_ns;
};

/* The thread whose stack pointer is nearest to the anchor, in the same mapping. */
static const struct ps_task *task_of(const struct ps_hold *hold, const struct ps_regions *regions,
				     uint64_t anchor)
{
	const struct ps_region *stack = ps_region_of(regions, anchor);
	const struct ps_task *nearest = NULL;

	for (size_t i = 0; stack && i < hold->task_count; i++) {
		const struct ps_task *task = &hold->tasks[i];

		if (task->stack_pointer >= stack->start && task->stack_pointer <= anchor &&
		    (!nearest || task->stack_pointer > nearest->stack_pointer))
			nearest = task;
	}
	return nearest;
}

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
	const struct ps_task *task = task_of(&inspector->hold, regions, thread->anchor);

	thread->tid = task ? task->tid : 0;
	thread->state = !task				 ? "waiting"
			: task->ran			 ? "running"
			: task->stopped && !task->paused ? "stopped"
							 : "waiting";
	/* One damaged stack must not spoil the rest, and many must not keep the process paused. */
	inspector->memory.fault = NULL;
	inspector->memory.work = 0;
	ps_expect(&inspector->memory, ps_now_ns() < inspector->held_until_ns,
		  "the threads before it took too long to read");
	inspector->reader->walk(&inspector->memory, inspector->layout, thread,
				task ? rest_of(regions, task)
				     : rest_of_any(&inspector->hold, regions));
	thread->fault = inspector->memory.fault;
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

static void accept_threads(struct inspector *inspector, const struct ps_regions *regions,
			   struct ps_snapshot *fresh)
{
	const struct ps_inspection *inspection = inspector->inspection;
	struct ps_snapshot old = *inspector->snapshot;

	inspector->listed = inspector->complete = true;
	for (size_t i = 0; i < fresh->thread_count; i++) {
		struct ps_backtrace *thread = &fresh->threads[i];
		struct ps_backtrace *before = read_before(&old, thread->id);
		const struct ps_task *task = task_of(&inspector->hold, regions, thread->anchor);

		if (before) {
			struct ps_backtrace unread = *thread;

			*thread = *before;
			*before = unread;
		} else if (thread->fault) {
			inspector->complete = false;
		} else if (task && inspection->on_thread) {
			inspection->on_thread(thread, &inspector->hold, task, inspection->context);
		}
	}
	*inspector->snapshot = *fresh;
	*fresh = old;
}

static bool read_process(struct ps_hold *hold, void *context)
{
	struct inspector *inspector = context;
	PS_AUTO_SNAPSHOT struct ps_snapshot fresh = {hold->pid, inspector->reader->language, NULL,
						     0};
	PS_CLEANUP(ps_regions_free) struct ps_regions regions;
	bool idle = true;

	inspector->held_until_ns = ps_now_ns() + MAX_HOLD_NS;
	ps_regions_read(hold->pid, &regions);
	ps_memory_reset(&inspector->memory);
	inspector->reader->list(&inspector->memory, inspector->layout, &fresh);

	const char *fault = inspector->memory.fault;

	for (size_t i = 0; !fault && i < fresh.thread_count; i++)
		if (!read_before(inspector->snapshot, fresh.threads[i].id))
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
	if (result == PS_HOLD_BLIND)
		return ps_format(
			"cannot read /proc/%d/task/%d/syscall, which tells whether a thread "
			"is at rest: run this command as root, on Linux",
			pid, (int)task->tid);
	if (result == PS_HOLD_REFUSED && ps_process_status(task->tracer, &tracer))
		return ps_format(
			"process %d keeps running, and cannot be paused while process %d "
			"traces it: try again when it blocks, or end that tracer; if it is "
			"probesmith, give it --no-ptrace",
			pid, (int)tracer.leader);
	if (result == PS_HOLD_REFUSED)
		return ps_format("process %d keeps running, and ptrace may not pause it: try again "
				 "when it blocks, or allow ptrace (in a container, SYS_PTRACE)",
				 pid);
	return ps_format("the threads of process %d did not all come to rest: try again", pid);
}

static char *try_until_read(struct inspector *inspector)
{
	uint64_t deadline = ps_now_ns() + inspector->inspection->patience_ns;
	enum ps_hold_result result;

	for (unsigned rest_us = 200;; rest_us += rest_us < MAX_REST_US ? rest_us / 4 : 0) {
		result = ps_hold(&inspector->hold, read_process, inspector);
		if (inspector->complete || result == PS_HOLD_GONE || result == PS_HOLD_BLIND ||
		    inspector->idle_attempts == MAX_IDLE_ATTEMPTS || ps_now_ns() > deadline)
			break;
		usleep(rest_us);
	}
	return inspector->listed ? NULL : explain(inspector, result);
}

static uint64_t find_reader(struct inspector *inspector)
{
	static const struct ps_reader *const readers[] = {&ps_perl_reader, &ps_ruby_reader};
	PS_CLEANUP(ps_regions_free) struct ps_regions regions;
	uint64_t table = 0;

	ps_regions_read(inspector->hold.pid, &regions);
	for (size_t i = 0; !table && i < PS_COUNT(readers); i++) {
		inspector->reader = readers[i];
		table = ps_layout_find(&inspector->memory, &regions, readers[i]->language);
	}
	return table;
}

static int is_interpreter(const struct ps_mapping *mapping, void *context)
{
	(void)context;
	return ps_is_named_like_interpreter(mapping->path);
}

enum ps_inspect_result ps_inspect(const struct ps_inspection *inspection,
				  struct ps_snapshot *snapshot, char **why)
{
	struct inspector inspector = {
		.inspection = inspection, .hold.pid = inspection->pid, .snapshot = snapshot};
	int pid = (int)inspection->pid, error = ps_memory_open(&inspector.memory, pid);

	*snapshot = (struct ps_snapshot){0};
	if (error) {
		*why = ps_format(
			"cannot read the memory of process %d: %s; that needs the right to "
			"ptrace it: run this command as root, or as its owner where "
			"kernel.yama.ptrace_scope is 0",
			pid, strerror(-error));
		return PS_INSPECT_NO_ACCESS;
	}

	uint64_t table = find_reader(&inspector);

	if (!table) {
		*why = ps_format(
			"the interpreter of process %d does not describe its stack, so it "
			"is not a probesmith build, or is older than that command: build it "
			"with this `probesmith build`, and restart the process",
			pid);
		ps_memory_close(&inspector.memory);
		return ps_process_each_mapping(pid, is_interpreter, NULL) > 0
			       ? PS_INSPECT_FAILED
			       : PS_INSPECT_NO_INTERPRETER;
	}

	PS_AUTO_FREE void *layout = inspector.layout = ps_alloc(1, inspector.reader->layout_size);
	PS_AUTO_FREE char *flaw =
		ps_layout_read(&inspector.memory, table, inspector.reader->rows, layout);

	*why = flaw ? ps_format("the interpreter of process %d %s", pid, flaw)
		    : try_until_read(&inspector);
	ps_hold_free(&inspector.hold);
	ps_memory_close(&inspector.memory);
	return *why ? PS_INSPECT_FAILED : PS_INSPECT_DONE;
}
