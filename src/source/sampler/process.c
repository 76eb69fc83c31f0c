#include "source/sampler/process.h"

#include <fcntl.h>
#include <unistd.h>

#include "target/procfs.h"

#define NOT_SAMPLED "(not sampled)"

/* A loader takes a moment to map an interpreter, and longer on a busy machine. */
#define FIRST_RETRY_NS 2000000
#define PATIENCE_NS 3000000000

static void read_clock(struct ps_sampled *process)
{
	struct timespec time;

	if (clock_gettime(process->clock, &time) == 0)
		process->cpu_ns = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct ps_sampled *ps_sampled_new(struct ps_merger *merger, pid_t pid, bool is_new)
{
	struct ps_sampled *process = ps_alloc(1, sizeof(*process));

	*process = (struct ps_sampled){merger, pid, ps_format("%d", (int)pid), .clock = -1};
	if (clock_getcpuclockid(pid, &process->clock) == 0)
		read_clock(process);
	process->first_cpu_ns = is_new ? 0 : process->cpu_ns;
	return process;
}

static void close_ledger(struct ps_sampled *process, size_t row)
{
	process->paid_ns +=
		ps_ledger_close(ps_table_take(&process->ledgers, process->ledgers.rows[row].key));
}

void ps_sampled_reset(struct ps_sampled *process)
{
	while (process->ledgers.count)
		close_ledger(process, process->ledgers.count - 1);
	ps_stacks_close(process->stacks);
	process->stacks = NULL;
	process->threads = NULL;
	process->next_try_ns = process->give_up_ns = 0;
}

void ps_sampled_free(void *value)
{
	struct ps_sampled *process = value;
	const struct ps_function nothing = {.name = NOT_SAMPLED, .package = "", .file = ""};
	const char *labels[PS_LABELS] = {[PS_PROCESS] = process->label};
	uint64_t values[PS_METRICS] = {0};

	ps_sampled_reset(process);
	if (process->cpu_ns > process->first_cpu_ns + process->paid_ns) {
		values[PS_CPU_NS] = process->cpu_ns - process->first_cpu_ns - process->paid_ns;
		ps_merge_sample(process->merger, PS_NOWHERE,
				ps_merge_function(process->merger, &nothing), 0, labels, values);
	}
	ps_table_free(&process->ledgers, free);
	free(process->label);
	free(process->why);
	free(process);
}

/* A process that is ending has none, and is closed to an ordinary user for that reason alone. */
static bool has_memory(pid_t pid)
{
	PS_AUTO_CLOSE int fd = ps_process_open(pid, "statm", O_RDONLY);
	char digit = '0';

	return fd >= 0 && read(fd, &digit, 1) == 1 && digit != '0';
}

bool ps_sampled_open(struct ps_sampled *process)
{
	free(process->why);

	enum ps_stacks_result result =
		ps_stacks_open(process->pid, &process->stacks, &process->why);
	uint64_t now = ps_now_ns();

	if (!process->give_up_ns)
		process->give_up_ns = now + PATIENCE_NS;
	/* Each wait is half as long as all before it. */
	process->next_try_ns = now + FIRST_RETRY_NS + (now + PATIENCE_NS - process->give_up_ns) / 2;
	if (result == PS_STACKS_NO_ACCESS && has_memory(process->pid))
		process->give_up_ns = now;
	return result == PS_STACKS_OPEN;
}

static struct ps_ledger *ledger_of(struct ps_sampled *process, const struct ps_backtrace *thread)
{
	uint64_t key = thread->id * 0x9e3779b97f4a7c15 + (uint64_t)thread->tid;
	struct ps_ledger *ledger = ps_table_get(&process->ledgers, key);

	if (!ledger) {
		ledger = ps_ledger_open(process->merger, process->label, process->pid, thread->tid);
		ledger->timeline = process->timeline;
		ps_table_put(&process->ledgers, key, ledger);
	}
	return ledger;
}

/* A round samples every thread. HOLDER has had a sample at each tick, and the others have not. */
static void take_round(struct ps_sampled *process, struct ps_tick *tick, uint64_t holder)
{
	const struct ps_weight owed = process->owed;

	read_clock(process);
	process->owed = (struct ps_weight){0};
	process->gap =
		1 + (unsigned)(tick->thinning > 1 ? ps_random() % (2 * tick->thinning - 1) : 0);
	if (!process->stacks && (ps_now_ns() < process->next_try_ns || !ps_sampled_open(process)))
		return;
	process->threads = ps_stacks_threads(process->stacks);
	if (!process->threads) {
		ps_sampled_reset(process);
		return;
	}
	for (size_t i = 0; i < process->threads->thread_count; i++) {
		struct ps_backtrace *thread = &process->threads->threads[i];
		struct ps_ledger *ledger = ledger_of(process, thread);

		ledger->was_seen = true;
		ps_ledger_sample(
			ledger, process->stacks, process->pid, thread, tick,
			(struct ps_weight){owed.wall_ns, thread->id == holder ? 1 : owed.ticks});
	}
	for (size_t i = process->ledgers.count; i--;) {
		struct ps_ledger *ledger = process->ledgers.rows[i].value;

		if (ledger->was_seen)
			ledger->was_seen = false;
		else
			close_ledger(process, i);
	}
}

/* Fails if it is a thread that no round has listed. */
static bool sample_holder(struct ps_sampled *process, struct ps_tick *tick, uint64_t holder)
{
	for (size_t i = 0; i < process->threads->thread_count; i++) {
		struct ps_backtrace *thread = &process->threads->threads[i];

		if (thread->id == holder) {
			ps_ledger_sample(ledger_of(process, thread), process->stacks, process->pid,
					 thread, tick, (struct ps_weight){.ticks = 1});
			return true;
		}
	}
	return !holder;
}

/*
 * Nearly all of a Ruby's CPU time is that of the thread with the lock, and nearly all of the
 * sampler's goes on the others. So those are what it thins out.
 */
void ps_sampled_tick(struct ps_sampled *process, struct ps_tick *tick)
{
	uint64_t holder = 0;
	bool may_thin = process->gap > 1 && process->threads &&
			process->threads->thread_count > 1 &&
			ps_stacks_lock_holder(process->stacks, &holder);

	process->owed.wall_ns += tick->elapsed_ns;
	process->owed.ticks += tick->elapsed_ns != 0;
	if (may_thin && tick->elapsed_ns && process->owed.ticks < process->gap &&
	    sample_holder(process, tick, holder))
		ps_recording_note(process->merger->recording, "thinned", 1);
	else if (process->owed.ticks)
		take_round(process, tick, holder);
}

void ps_sampled_pay(struct ps_sampled *process, bool forget)
{
	for (size_t i = 0; i < process->ledgers.count; i++)
		(forget ? ps_ledger_forget : ps_ledger_pay)(process->ledgers.rows[i].value);
}
