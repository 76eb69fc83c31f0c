#include "source/sampler/ledger.h"

#include "target/thread.h"
#include "util/text.h"

/* Long enough to hide that the kernel's figure moves only at its own ticks. */
#define PAY_EVERY_NS 150000000
#define LEAST_TO_PAY 16

/* The kernel's figure for a thread that lived for fewer ticks would miss too much of it. */
#define SHORT_LIFE_TICKS 4

/* An interpreter that ends frees its own stacks, which is no loss. */
#define TEARDOWN_NS 50000000

#define LONGEST_LOOK_NS 2000000

struct ps_ledger *ps_ledger_open(struct ps_merger *merger, const char *process, pid_t pid,
				 pid_t tid)
{
	struct ps_ledger *ledger = ps_alloc(1, sizeof(*ledger));

	*ledger =
		(struct ps_ledger){merger, process, ps_activity_open(pid, tid), .path = PS_NOWHERE};
	return ledger;
}

static void share_out(struct ps_ledger *ledger, uint64_t cpu_ns)
{
	ledger->paid_ns += ledger->unpaid_count ? cpu_ns : 0;
	while (ledger->unpaid_count) {
		const uint64_t values[PS_METRICS] = {[PS_CPU_NS] = cpu_ns / ledger->unpaid_count};

		ps_recording_count(ledger->merger->recording,
				   ledger->unpaid[--ledger->unpaid_count], values);
		cpu_ns -= values[PS_CPU_NS];
	}
}

void ps_ledger_pay(struct ps_ledger *ledger)
{
	uint64_t run_ns = ledger->activity.run_ns;
	bool is_vague = ledger->ticks < SHORT_LIFE_TICKS || !run_ns;

	if (!ledger->unpaid_count)
		return;
	share_out(ledger, is_vague ? ledger->unpaid_count * ledger->period_ns
				   : run_ns - ledger->paid_until_ns);
	ledger->paid_until_ns = run_ns;
}

void ps_ledger_forget(struct ps_ledger *ledger)
{
	ps_ledger_pay(ledger);
	ledger->path = PS_NOWHERE;
	ledger->frame_count = 0;
}

uint64_t ps_ledger_close(struct ps_ledger *ledger)
{
	ps_ledger_pay(ledger);

	uint64_t paid_ns = ledger->paid_ns;

	ps_activity_close(&ledger->activity);
	free(ledger->unpaid);
	free(ledger->frames);
	free(ledger);
	return paid_ns;
}

static size_t function_of(struct ps_merger *merger, struct ps_spot *spot, pid_t pid)
{
	/* The upper half of a location says which merger it is for. */
	const size_t mark = (size_t)merger->seed >> 33 << 32;

	if (spot->location >> 32 << 32 == mark)
		return (uint32_t)spot->location;

	struct ps_function function = spot->function;
	PS_AUTO_FREE char *name = function.name = ps_escape(function.name);
	PS_AUTO_FREE char *package = function.package = ps_escape(function.package);
	/* A line is of the file that the frame has reached, which #line can change. */
	PS_AUTO_FREE char *file = function.file =
		ps_escape(spot->file ? spot->file : function.file);

	function.processes = PS_PROCESS_BIT(pid);

	const size_t position = ps_merge_function(merger, &function);

	spot->location = position | mark;
	return position;
}

/* The path of all frames but the innermost. */
static size_t path_of_callers(struct ps_ledger *ledger, const struct ps_backtrace *thread,
			      pid_t pid)
{
	static const uint64_t nothing[PS_METRICS];
	size_t path =
		thread->truncated ? ps_merge_root(ledger->merger, PS_OTHER_CALLERS) : PS_NOWHERE;
	size_t known = thread->truncated ? 0 : ledger->frame_count;

	if (thread->frame_count > ledger->frame_capacity) {
		free(ledger->frames);
		ledger->frame_capacity = 2 * thread->frame_count;
		ledger->frames = ps_alloc(ledger->frame_capacity, sizeof(*ledger->frames));
		known = 0;
	}
	for (size_t depth = 0; depth + 1 < thread->frame_count; depth++) {
		struct ps_spot *spot = thread->frames[thread->frame_count - 1 - depth].spot;
		struct ps_ledger_frame *frame = &ledger->frames[depth];
		size_t function = function_of(ledger->merger, spot, pid);

		if (depth >= known || frame->function != function || frame->line != spot->line) {
			path = ps_merge_sample(ledger->merger, path, function, spot->line, NULL,
					       nothing);
			*frame = (struct ps_ledger_frame){function, path, spot->line};
			known = 0;
		}
		path = frame->path;
	}
	ledger->frame_count = thread->truncated ? 0 : thread->frame_count - 1;
	return path;
}

static const char *state_of(enum ps_run_state state, enum ps_activity activity)
{
	static const char *const names[] = {
		[PS_ON_CORE] = "running", [PS_QUEUED] = "waiting for a core",
		[PS_ASLEEP] = "waiting",  [PS_IN_DISK_WAIT] = "waiting for a disk",
		[PS_STOPPED] = "stopped", [PS_EXITED] = "waiting",
	};

	return state == PS_ASLEEP && activity == PS_ACTIVITY_WANTS_LOCK ? "waiting for the GVL"
									: names[state];
}

static size_t add_stack(struct ps_ledger *ledger, const struct ps_backtrace *thread, pid_t pid,
			enum ps_run_state state, const uint64_t *values)
{
	const char *name = thread->name ? thread->name : thread->main ? "main" : "";
	PS_AUTO_FREE char *escaped = ps_escape(name);
	PS_AUTO_FREE char *label = ps_format("%d%s%s", (int)thread->tid, *name ? " " : "", escaped);
	const char *labels[PS_LABELS] = {[PS_PROCESS] = ledger->process,
					 [PS_THREAD] = label,
					 [PS_STATE] = state_of(state, thread->activity)};
	size_t callers = path_of_callers(ledger, thread, pid);
	struct ps_spot *spot = thread->frames[0].spot;

	return ps_merge_sample(ledger->merger, callers, function_of(ledger->merger, spot, pid),
			       spot->line, labels, values);
}

static size_t read_stack(struct ps_ledger *ledger, struct ps_stacks *stacks, pid_t pid,
			 struct ps_backtrace *thread, enum ps_run_state state,
			 const uint64_t *values)
{
	struct ps_recording *recording = ledger->merger->recording;
	enum ps_sample_result result =
		ps_stacks_sample(stacks, thread, thread->tid && state >= PS_ASLEEP);

	ledger->torn += result == PS_SAMPLE_TORN;
	if (thread->frame_count || ledger->torn * ledger->period_ns > TEARDOWN_NS) {
		ps_recording_lose(recording, "torn_samples", ledger->torn);
		ledger->torn = 0;
	}
	ps_recording_note(recording, "short_stacks", result == PS_SAMPLE_SHORT);
	return thread->frame_count ? add_stack(ledger, thread, pid, state, values) : PS_NOWHERE;
}

/*
 * A thread that has not run was certainly there when the look BEGAN. A new stack has no such
 * moment, so it is left out if the sampler was held up: it might be placed in the wrong call.
 */
static void tell_timeline(struct ps_ledger *ledger, const struct ps_backtrace *thread, pid_t pid,
			  bool is_new, uint64_t began_ns)
{
	struct ps_moment *moment = &ledger->moment;

	if (!moment->pid)
		*moment = (struct ps_moment){.pid = pid,
					     .tid = thread->tid,
					     .own_tid = ps_thread_own_id(pid, thread->tid)};
	if (is_new) {
		moment->fiber = thread->fiber;
		moment->holds_lock = thread->activity == PS_ACTIVITY_RUNS ||
				     thread->activity == PS_ACTIVITY_COLLECTS;
		moment->part = thread->activity == PS_ACTIVITY_COLLECTS	    ? PS_PART_GC
			       : ledger->state == PS_ON_CORE		    ? PS_PART_CPU
			       : thread->activity == PS_ACTIVITY_WANTS_LOCK ? PS_PART_LOCK
									    : PS_PART_BLOCKED;
	}
	moment->is_queued = ledger->state == PS_QUEUED && moment->part == PS_PART_BLOCKED;
	moment->path = ledger->path;
	moment->time_ns = began_ns;
	if (!is_new || ps_now_ns() - began_ns < LONGEST_LOOK_NS)
		ps_timeline_add(ledger->timeline, moment);
}

void ps_ledger_sample(struct ps_ledger *ledger, struct ps_stacks *stacks, pid_t pid,
		      struct ps_backtrace *thread, struct ps_tick *tick, struct ps_weight weight)
{
	struct ps_activity_reader *activity = &ledger->activity;
	const uint64_t began_ns = ledger->timeline ? ps_now_ns() : 0;
	uint64_t before_ns = activity->run_ns;
	bool has_run = ps_activity_read(activity) || !thread->tid;
	enum ps_run_state state = activity->state;

	if (ledger->ticks++ == 0)
		before_ns = ledger->paid_until_ns = activity->run_ns;
	ledger->period_ns = tick->period_ns;
	tick->gained_ns += activity->run_ns - before_ns;
	tick->seen_ns += state == PS_ON_CORE ? weight.ticks * tick->period_ns : 0;
	if (state == PS_EXITED && thread->tid)
		return;
	if (state == PS_QUEUED && has_run && ps_tick_displaced(tick, activity)) {
		state = PS_ON_CORE;
	} else if (state == PS_QUEUED && has_run && tick->shares_core && !tick->arrived_ns) {
		state = PS_ON_CORE;
		ps_recording_note(ledger->merger->recording, "shared_core", 1);
	}
	if (!weight.wall_ns && state != PS_ON_CORE) {
		ledger->path = has_run ? PS_NOWHERE : ledger->path;
		return;
	}

	const uint64_t values[PS_METRICS] = {[PS_WALL_NS] = weight.wall_ns,
					     [PS_SAMPLES] = 1,
					     [PS_CPU_SAMPLES] = state == PS_ON_CORE};

	const bool is_new = has_run || state != ledger->state || ledger->path == PS_NOWHERE;

	if (is_new)
		ledger->path = read_stack(ledger, stacks, pid, thread, state, values);
	else
		ps_recording_count(ledger->merger->recording, ledger->path, values);
	ledger->state = state;
	if (ledger->timeline && ledger->path != PS_NOWHERE)
		tell_timeline(ledger, thread, pid, is_new, began_ns);
	if (state != PS_ON_CORE || ledger->path == PS_NOWHERE)
		return;
	while (weight.ticks--)
		*PS_APPEND(ledger->unpaid, ledger->unpaid_count) = ledger->path;
	if (ledger->unpaid_count >= LEAST_TO_PAY &&
	    ledger->unpaid_count * tick->period_ns >= PAY_EVERY_NS)
		ps_ledger_pay(ledger);
}
