/*
 * Nothing here detaches, or waits for a tracee. A thread of our own attaches and then ends, and the
 * kernel lets its tracees go, with any signal that they were about to take. That also works for one
 * that has yet to stop, which PTRACE_DETACH does not, and it is just what happens if we are killed.
 */
#include "stack/hold.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>

#include "target/thread.h"

#define STOP_WITHIN_NS 1000000000
#define POLL_US 50

/* After this many holds that a waking thread has spoilt, those that woke are paused; later, all. */
#define PAUSE_WAKERS_AFTER 3
#define PAUSE_ALL_AFTER 10

struct attempt {
	struct ps_hold *hold;
	ps_held_fn *visit;
	void *context;
	enum ps_hold_result result;
};

static bool read_status(pid_t pid, struct ps_task *task)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/task/%d/status", (int)pid, (int)task->tid);
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	PS_AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	int counts = 0;

	task->switches = 0;
	while (file && getline(&line, &capacity, file) > 0) {
		const char *last = strrchr(line, '\t');
		uint64_t number = last ? strtoull(last, NULL, 10) : 0;

		if (ps_starts_with(line, "State:"))
			task->stopped = strstr(line, "stop") != NULL;
		if (ps_starts_with(line, "TracerPid:"))
			task->tracer = (pid_t)number;
		if (ps_starts_with(line, "NSpid:") || ps_starts_with(line, "Pid:"))
			task->inner_tid = (pid_t)number;
		if (ps_starts_with(line, "voluntary_ctxt_switches:") ||
		    ps_starts_with(line, "nonvoluntary_ctxt_switches:")) {
			task->switches += number;
			counts++;
		}
	}
	return counts == 2;
}

/* "running", or NUMBER ARGUMENTS... SP PC once the thread is off its CPU; -1 is no system call. */
bool ps_task_locate(pid_t pid, struct ps_task *task)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/task/%d/syscall", (int)pid, (int)task->tid);
	PS_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[256] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		return false;

	const char *pc = strrchr(text, ' ');
	const char *sp = pc ? memrchr(text, ' ', (size_t)(pc - text)) : NULL;

	task->asleep = sp != NULL;
	task->in_system_call = sp && text[0] != '-';
	task->instruction = sp ? strtoull(pc, NULL, 16) : 0;
	task->stack_pointer = sp ? strtoull(sp, NULL, 16) : 0;
	return true;
}

/* A thread that runs and sleeps again is counted before it is seen asleep. */
bool ps_task_is_still(const struct ps_hold *hold, const struct ps_task *task)
{
	struct ps_task now = {.tid = task->tid};

	return ps_task_locate(hold->pid, &now) && now.asleep && read_status(hold->pid, &now) &&
	       now.switches == task->switches;
}

bool ps_hold_is_still(struct ps_hold *hold)
{
	PS_AUTO_FREE pid_t *tids = NULL;
	bool still = ps_list_threads(hold->pid, &tids) == hold->task_count;

	for (size_t i = 0; i < hold->task_count; i++) {
		struct ps_task *task = &hold->tasks[i];

		if (!ps_task_is_still(hold, task)) {
			task->woke = true;
			still = false;
		}
	}
	return still;
}

static int by_tid(const void *left, const void *right)
{
	return ((const struct ps_task *)left)->tid - ((const struct ps_task *)right)->tid;
}

/* Threads that were there before keep their history. */
static void list_tasks(struct ps_hold *hold)
{
	PS_AUTO_FREE pid_t *tids = NULL;
	size_t count = ps_list_threads(hold->pid, &tids);
	struct ps_task *tasks = ps_alloc(count, sizeof(*tasks));

	for (size_t i = 0; i < count; i++) {
		tasks[i].tid = tids[i];

		const struct ps_task *old =
			hold->tasks ? bsearch(&tasks[i], hold->tasks, hold->task_count,
					      sizeof(*old), by_tid)
				    : NULL;

		if (old)
			tasks[i] = *old;
	}
	ps_sort(tasks, count, sizeof(*tasks), by_tid);
	free(hold->tasks);
	hold->tasks = tasks;
	hold->task_count = count;
}

static bool must_pause(const struct ps_hold *hold, const struct ps_task *task)
{
	if (!task->asleep)
		return true;
	if (task->stopped || task->tracer)
		return false;
	return hold->wakings >= (task->woke ? PAUSE_WAKERS_AFTER : PAUSE_ALL_AFTER);
}

static enum ps_hold_result calm(const struct ps_hold *hold, struct ps_task *task)
{
	if (!read_status(hold->pid, task))
		return PS_HOLD_RESTLESS;
	if (!ps_task_locate(hold->pid, task))
		return read_status(hold->pid, task) ? PS_HOLD_BLIND : PS_HOLD_RESTLESS;
	if (task->paused || !must_pause(hold, task))
		return task->asleep && ps_task_is_still(hold, task) ? PS_HOLD_DONE
								    : PS_HOLD_RESTLESS;
	task->ran = !task->asleep;
	errno = EPERM;
	if (!hold->may_ptrace || ptrace(PTRACE_SEIZE, task->tid, NULL, NULL) < 0) {
		if (task->asleep)
			return PS_HOLD_DONE;
		return errno == ESRCH ? PS_HOLD_RESTLESS : PS_HOLD_REFUSED;
	}
	task->paused = true;
	ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
	return PS_HOLD_RESTLESS;
}

static enum ps_hold_result calm_all(struct ps_hold *hold)
{
	enum ps_hold_result all = PS_HOLD_DONE;

	list_tasks(hold);
	for (size_t i = 0; i < hold->task_count; i++) {
		enum ps_hold_result one = calm(hold, &hold->tasks[i]);

		if (one == PS_HOLD_DONE)
			continue;
		hold->culprit = hold->tasks[i];
		if (one != PS_HOLD_RESTLESS)
			return one;
		all = one;
	}
	return hold->task_count ? all : PS_HOLD_GONE;
}

static void *run_attempt(void *argument)
{
	struct attempt *attempt = argument;
	uint64_t deadline = ps_now_ns() + STOP_WITHIN_NS;

	while ((attempt->result = calm_all(attempt->hold)) == PS_HOLD_RESTLESS &&
	       ps_now_ns() < deadline)
		usleep(POLL_US);
	if (attempt->result == PS_HOLD_DONE && !attempt->visit(attempt->hold, attempt->context)) {
		attempt->result = PS_HOLD_RESTLESS;
		attempt->hold->wakings++;
	}
	return NULL;
}

enum ps_hold_result ps_hold(struct ps_hold *hold, ps_held_fn *visit, void *context)
{
	struct attempt attempt = {hold, visit, context, PS_HOLD_RESTLESS};
	sigset_t stops, before;
	pthread_t thread;

	for (size_t i = 0; i < hold->task_count; i++)
		hold->tasks[i].paused = hold->tasks[i].ran = false;

	/* Ctrl-Z must wait, or it would stop the target along with us. */
	sigemptyset(&stops);
	sigaddset(&stops, SIGTSTP);
	sigaddset(&stops, SIGTTIN);
	sigaddset(&stops, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &stops, &before);
	if (pthread_create(&thread, NULL, run_attempt, &attempt) == 0)
		pthread_join(thread, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return attempt.result;
}

const struct ps_task *ps_task_of(const struct ps_hold *hold, const struct ps_regions *regions,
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

void ps_hold_free(struct ps_hold *hold)
{
	free(hold->tasks);
	*hold = (struct ps_hold){0};
}
