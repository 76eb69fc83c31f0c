#include "session/observer.h"

#include <string.h>

#include "stack/stacks.h"
#include "target/thread.h"

#define LOOK_NS 50000000
#define LOOK_SHARE 200 /* with many threads, looking takes one part in so many */
/* Less may be the start of an interpreter, or a wake-up that finds nothing to do. */
#define LEAST_CPU_NS 50000000

struct thread {
	pid_t pid;
	uint64_t first_cpu_ns, cpu_ns;
	uint64_t located_ns; /* its CPU time when its place was read */
	bool has_called, was_seen;
	char *label, *file; /* where it was, or NULL */
	int64_t line;
};

static void free_thread(void *value)
{
	struct thread *thread = value;

	free(thread->label);
	free(thread->file);
	free(thread);
}

static bool is_silent(const struct thread *thread)
{
	return !thread->has_called && thread->cpu_ns >= LEAST_CPU_NS;
}

/* Keeps the last place that it had, if no sample can be taken now. */
static void locate(struct thread *thread, pid_t tid)
{
	PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
	PS_AUTO_FREE char *why = NULL;

	if (ps_stacks_open(thread->pid, &stacks, &why) != PS_STACKS_OPEN)
		return;

	struct ps_snapshot *snapshot = ps_stacks_threads(stacks);

	for (size_t i = 0; snapshot && i < snapshot->thread_count; i++) {
		struct ps_backtrace *found = &snapshot->threads[i];

		if (found->tid != tid || ps_stacks_sample(stacks, found, false) >= PS_SAMPLE_TORN ||
		    !found->frame_count)
			continue;
		free(thread->label);
		free(thread->file);
		thread->label = ps_strdup(found->frames[0].label);
		thread->file = ps_strdup(found->frames[0].file);
		thread->line = found->frames[0].line;
	}
}

static void look_at_threads(struct ps_observer *observer, struct ps_source *source, pid_t pid,
			    bool is_first)
{
	PS_AUTO_FREE pid_t *tids = NULL;

	for (size_t i = ps_list_threads(pid, &tids); i--;) {
		struct thread *thread = ps_table_get(&observer->threads, (uint64_t)tids[i]);

		if (!thread)
			thread = ps_table_put(&observer->threads, (uint64_t)tids[i],
					      ps_alloc(1, sizeof(*thread)));
		thread->pid = pid;
		thread->was_seen = true;
		if (thread->has_called)
			continue;

		uint64_t cpu_ns = ps_thread_cpu_ns(pid, tids[i]);

		if (is_first)
			thread->first_cpu_ns = cpu_ns;
		if (cpu_ns <= thread->first_cpu_ns + thread->cpu_ns ||
		    cpu_ns < thread->first_cpu_ns + LEAST_CPU_NS)
			continue;
		thread->cpu_ns = cpu_ns - thread->first_cpu_ns;
		thread->has_called = source->type->saw_thread(source, pid, tids[i]);
		if (!thread->has_called && thread->cpu_ns >= 2 * thread->located_ns) {
			locate(thread, tids[i]);
			thread->located_ns = thread->label ? thread->cpu_ns : 0;
		}
	}
}

static void look(struct ps_observer *observer, bool is_first)
{
	const struct ps_table *processes = &observer->roster->family->processes;
	struct ps_table *threads = &observer->threads;
	uint64_t start = ps_own_cpu_ns();

	for (size_t i = 0; i < processes->count; i++) {
		const struct ps_followed *process = processes->rows[i].value;
		struct ps_source *source = ps_roster_source(observer->roster, process);
		const struct ps_known *known =
			source ? ((struct ps_assignment *)process->owner)->known : NULL;

		if (known && observer->names_threads)
			look_at_threads(observer, source, process->pid, is_first);
		if (known && !observer->saw_jit)
			observer->saw_jit = ps_jit_in_use(&known->jit, process->pid) != PS_NO_JIT;
	}
	for (size_t i = threads->count; i--;) {
		struct thread *thread = threads->rows[i].value;

		if (thread->was_seen || is_silent(thread))
			thread->was_seen = false;
		else
			free_thread(ps_table_take(threads, threads->rows[i].key));
	}

	uint64_t rest = (ps_own_cpu_ns() - start) * LOOK_SHARE;

	observer->next_look_ns = ps_now_ns() + (rest > LOOK_NS ? rest : LOOK_NS);
}

void ps_observer_start(struct ps_observer *observer)
{
	look(observer, true);
}

void ps_observer_look(struct ps_observer *observer, bool last)
{
	if (last || ps_now_ns() >= observer->next_look_ns)
		look(observer, false);
}

void ps_observer_read(const struct ps_observer *observer, struct ps_recording *recording)
{
	bool is_noted = false;

	for (size_t i = 0; i < observer->threads.count; i++) {
		const struct thread *thread = observer->threads.rows[i].value;

		if (is_silent(thread))
			ps_recording_add_silent_thread(
				recording, (uint64_t)thread->pid, observer->threads.rows[i].key,
				thread->cpu_ns, thread->label ? thread->label : "",
				thread->file ? thread->file : "", thread->line);
	}
	for (size_t i = 0; i < recording->notes.count; i++)
		is_noted |= strcmp(recording->notes.items[i].name, "jit_stood_aside") == 0;
	ps_recording_note(recording, "jit_stood_aside", observer->saw_jit && !is_noted);
}

void ps_observer_forget(struct ps_observer *observer)
{
	struct ps_table *threads = &observer->threads;

	for (size_t i = threads->count; i--;) {
		const struct thread *thread = threads->rows[i].value;

		if (is_silent(thread) &&
		    !ps_thread_cpu_ns(thread->pid, (pid_t)threads->rows[i].key))
			free_thread(ps_table_take(threads, threads->rows[i].key));
	}
}

void ps_observer_free(struct ps_observer *observer)
{
	ps_table_free(&observer->threads, free_thread);
}
