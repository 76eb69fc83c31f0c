#include "model/remarks.h"

#include <inttypes.h>
#include <string.h>

#define THREADS_NAMED 10

/* The last row of each table is for a name that this version does not know. */
static const char *const losses[][2] = {
	{"attach_gaps", "processes ran for a moment before they were armed; --binary has no gaps"},
	{"unanswered",
	 "processes ended before their meter started: they made no call, or it could not"},
	{"interrupted_events", "events came from a signal handler while the meter was counting "
			       "another; --via probes sees them"},
	{"damaged_memory",
	 "records in a meter's memory made no sense: the program has overwritten it"},
	{"untraced_processes", "processes ran an interpreter that could not be traced"},
	{"still_untraced", "processes that an earlier period could not trace were still running"},
	{"process_events", "forks or execs went unseen, so whole processes may be missing"},
	{"unwatched_execs", "processes may have started and ended programs unseen, which without "
			    "root cannot be known; run as root, or with -- COMMAND add --ptrace"},
	{"memory_limit", "processes were near a limit (ulimit -v, -d, -l or -f), so their meters "
			 "took no more memory; raise that limit, and not --table-size"},
	{"late_tracer", "meters stopped, since the tracer was itself stopped for ten seconds "
			"before it first answered them"},
	{"deep_spans",
	 "spans recursed so deep that timing them was given up, to spare the C stack"},
	{"many_spans",
	 "subs or methods matched and were not timed, since a process has room for 256"},
	{"no_census", "processes made no call when they were asked what is alive, so their figures "
		      "are older and they name no holders"},
	{"no_last_census", "processes were killed, or called exec or _exit, so their growth and "
			   "holders are missing or older"},
	{"census_memory", "processes lacked the memory to finish the search for growth or holders"},
	{"torn_samples", "samples changed while they were read, and were dropped"},
	{"missed_ticks", "samples were not taken, since the rate could not be held; lower --rate"},
	{"dropped_events", "events came faster than they could be written; try --depth, or -o"},
	{"table_full", "events found no room in the tables; raise --table-size"},
	{"unread_tables", "tables could not be read back from the kernel in full"},
	{"call_paths", "calls were counted without their callers, whose totals are too low; raise "
		       "--table-size"},
	{"missed_returns", "times a call ended unseen, so its time and callees may be wrong"},
	{"missed_faults", "page faults passed while the kernel was busy with other BPF work"},
	{"cut_names", "names were cut at 1023 bytes; those that start alike are counted as one"},
	{"lost_names", "names came faster than they could be kept"},
	{"unreadable_arguments", "probe arguments were on pages that could not be read"},
	{"upstream_provider", "interpreters had only upstream's probes, which miss calls"},
	{"unpatched", "interpreters were counted at their own functions, which were checked only "
		      "on a known workload; super and JIT code can bypass them"},
	{NULL, "were lost, for a cause that a later probesmith can explain"},
};

static const char *const notes[][2] = {
	{"jit_stood_aside", "a JIT stood aside while this was traced, so the counts hold, but the "
			    "times are not the program's usual ones"},
	{"jit_kept",
	 "YJIT stayed on, so only the calls that it gave up on are counted; those that it "
	 "compiled make no lookup, and those of interpreted code are left out once it is on"},
	{"libraries_left_out", "lookups at libraries' own sites are left out, and so are their "
			       "invalidations, which churn traces to the application"},
	{"startup_left_out", "events of start-up, while code was loaded or first defined, are left "
			     "out; --startup shows them"},
	{"killed", "processes were killed by a signal during the trace"},
	{"unwritten_periods", "periods just before this one could not be written to every file"},
	{"repeated_periods", "periods were given more than once, and were counted each time"},
	{"mixed_rates",
	 "recordings were sampled at another rate than the one before; times add up, "
	 "but counts of samples do not compare"},
	{"folded_threads", "threads and their processes went to (other), since a merge names only "
			   "the first 256"},
	{"folded_functions", "functions are too small to see, and are shown together as (small "
			     "functions); text and JSON have them all"},
	{"folded_stacks",
	 "stacks are too small to see, and are shown as (small stacks) under their "
	 "callers, so their functions' rows lack them; text and JSON have them all"},
	{"unmatched_spans", "names of spans matched no sub or method"},
	{"short_stacks", "samples lack innermost calls that were too short to confirm; their time "
			 "is on the calling line"},
	{"thinned", "times only the thread with Ruby's lock was sampled, to keep the cost down, so "
		    "wall time rests on fewer samples"},
	{"shared_core", "samples were taken from the target's own core, so on a busy machine "
			"shares of CPU time are less sure"},
	{NULL, "a later probesmith can explain this"},
};

static void add_tally(struct ps_remarks *remarks, const char *heading, const struct ps_tally *tally,
		      const char *const (*meanings)[2])
{
	for (size_t i = 0; i < tally->count; i++) {
		const struct ps_count *item = &tally->items[i];
		size_t row = 0;

		while (meanings[row][0] && strcmp(meanings[row][0], item->name) != 0)
			row++;
		*PS_APPEND(remarks->lines, remarks->count) =
			ps_format("%s (%s: %" PRIu64 "): %s", heading, item->name, item->count,
				  meanings[row][1]);
	}
}

static char *describe_thread(const struct ps_silent_thread *thread)
{
	PS_AUTO_FREE char *place = ps_place(thread->file, thread->line);

	return ps_format("note: thread %" PRIu64 " of process %" PRIu64
			 " made no call for %.3f ms of CPU%s%s%s",
			 thread->tid, thread->pid, (double)thread->cpu_ns / 1e6,
			 *thread->label ? "; it was in " : "", thread->label, place);
}

struct ps_remarks ps_remarks_of(const struct ps_recording *recording)
{
	struct ps_remarks remarks = {0};
	size_t threads = recording->silent_thread_count;

	add_tally(&remarks, "inexact", &recording->lost, losses);
	if (recording->kind == PS_KIND_LATENCY)
		*PS_APPEND(remarks.lines, remarks.count) =
			ps_format("note: every call is timed; stacks are estimates, from %" PRIu64
				  " samples at %" PRIu32 " Hz inside the slowest",
				  recording->totals[PS_SAMPLES], recording->rate);
	else if (ps_kinds[recording->kind].is_sampled)
		*PS_APPEND(remarks.lines, remarks.count) =
			ps_format("note: the figures are estimates, from %" PRIu64
				  " samples at %" PRIu32 " Hz, %" PRIu64 " of them on a CPU",
				  recording->totals[PS_SAMPLES], recording->rate,
				  recording->totals[PS_CPU_SAMPLES]);
	if (recording->kind == PS_KIND_MEMORY)
		*PS_APPEND(remarks.lines, remarks.count) =
			ps_format("note: the figures are estimates, from %" PRIu64 " samples",
				  recording->totals[PS_SAMPLES]);
	if (recording->merged > 1)
		*PS_APPEND(remarks.lines, remarks.count) = ps_format(
			"note: this is the sum of %" PRIu64 " recordings, and so is its duration",
			recording->merged);
	add_tally(&remarks, "note", &recording->notes, notes);
	for (size_t i = 0; i < threads && i < THREADS_NAMED; i++)
		*PS_APPEND(remarks.lines, remarks.count) =
			describe_thread(&recording->silent_threads[i]);
	if (threads > THREADS_NAMED)
		*PS_APPEND(remarks.lines, remarks.count) = ps_format(
			"note: JSON lists %zu more such threads", threads - THREADS_NAMED);
	return remarks;
}

void ps_remarks_free(struct ps_remarks *remarks)
{
	for (size_t i = 0; i < remarks->count; i++)
		free(remarks->lines[i]);
	free(remarks->lines);
}
